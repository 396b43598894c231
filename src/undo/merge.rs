//! Takes one change out of something that has changed again. Each function is given it `before` the change, `after`
//! the change and as it is `now`.

use serde_json::{Map, Value};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// For a list whose items stand alone, such as memory entries. What has been added since comes last.
pub fn items<T: PartialEq + Clone>(before: &[T], after: &[T], now: &[T]) -> Vec<T> {
    let old = before.iter().filter(|item| now.contains(item) || !after.contains(item));
    let new = now.iter().filter(|item| !after.contains(item) && !before.contains(item));
    old.chain(new).cloned().collect()
}

/// Where both have set one value, the later stays.
pub fn json(before: &Value, after: &Value, now: &Value) -> Value {
    match (before, after, now) {
        _ if now == after => before.clone(),
        _ if before == after => now.clone(),
        (Value::Array(before), Value::Array(after), Value::Array(now)) => items(before, after, now).into(),
        (Value::Object(before), Value::Object(after), Value::Object(now)) => {
            let mut merged = Map::new();
            for (key, value) in now {
                let value = match (before.get(key), after.get(key)) {
                    (None, Some(added)) if added == value => continue,
                    (Some(before), Some(after)) => json(before, after, value),
                    _ => value.clone(),
                };
                merged.insert(key.clone(), value);
            }
            let removed = before.iter().filter(|(key, _)| !after.contains_key(*key) && !now.contains_key(*key));
            merged.extend(removed.map(|(key, value)| (key.clone(), value.clone())));
            merged.into()
        }
        _ => now.clone(),
    }
}

/// What one of our own files stood for before it existed: the same fields, with nothing listed.
pub fn emptied(file: &Value) -> Value {
    let mut file = file.clone();
    for field in file.as_object_mut().into_iter().flat_map(Map::values_mut) {
        match field {
            Value::Array(items) => items.clear(),
            Value::Object(items) => items.clear(),
            _ => {}
        }
    }
    file
}

/// `None` if a line that the change wrote has been edited, or if the place of one that it removed has gone.
/// Unlike the usual three-way merge, an edit right beside the change is no conflict: notes are added to at their end.
pub fn lines(before: &str, after: &str, now: &str) -> Option<String> {
    let [before, after, now] = [before, after, now].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = |old: &[&str], new: &[&str]| {
        let [old, new] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.trim_end_matches('\n'))));
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|op| op.as_tag_tuple())
    };
    // For each line of `after`, where it is now.
    let mut places = vec![None; after.len()];
    for (_, old, new) in diff(&after, &now).filter(|(tag, ..)| *tag == DiffTag::Equal) {
        places.splice(old, new.map(Some));
    }
    let place = |line: usize| places.get(line).copied().flatten();

    let mut is_kept = vec![true; now.len()];
    let mut inserted = vec![Vec::<&str>::new(); now.len() + 1];
    for (_, written, original) in diff(&after, &before).filter(|(tag, ..)| *tag != DiffTag::Equal) {
        for line in written.clone() {
            *is_kept.get_mut(place(line)?)? = false;
        }
        let after_previous = || written.start.checked_sub(1).map_or(Some(0), |line| Some(place(line)? + 1));
        let at = place(written.start).or_else(after_previous)?;
        inserted.get_mut(at)?.extend(before.get(original)?);
    }

    let mut merged = String::new();
    for (index, inserted) in inserted.iter().enumerate() {
        for line in inserted.iter().chain(now.get(index).filter(|_| is_kept.get(index) == Some(&true))) {
            if !merged.is_empty() && !merged.ends_with('\n') {
                merged.push('\n');
            }
            merged.push_str(line);
        }
    }
    Some(merged)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn items_come_back_in_their_places_and_later_work_stays() {
        assert_eq!(items(&[1, 2, 3, 4], &[9, 3, 4], &[9, 4, 5]), [1, 2, 4, 5]);
        assert_eq!(items(&[1, 2], &[2], &[2, 1]), [1, 2]);
    }

    #[test]
    fn a_field_goes_back_unless_it_was_set_again() {
        let before = json!({"state": "stale", "uses": 1, "gone": 1, "pinned": false});
        let after = json!({"state": "archived", "uses": 1, "new": 1, "pinned": true});
        let now = json!({"state": "active", "uses": 2, "new": 1, "pinned": true, "later": 1});
        let wanted = json!({"state": "active", "uses": 2, "pinned": false, "later": 1, "gone": 1});
        assert_eq!(json(&before, &after, &now), wanted);
    }

    #[test]
    fn lines_beside_the_change_stay_and_lines_in_it_conflict() {
        let cases = [
            ("a\n", "a\nours\n", "a\nours\nlater\n", Some("a\nlater\n")),
            ("a\nold\nb\n", "a\nnew\nb\n", "top\nA\nnew\nB\n", Some("top\nA\nold\nB\n")),
            ("a\ngone\nb", "a\nb", "a\nb\nlater", Some("a\ngone\nb\nlater")),
            ("a", "a\nours\n", "a\nours\nlater\n", Some("a\nlater\n")),
            ("a\nold\n", "a\nnew\n", "a\nnewer\n", None),
            ("a\ngone\nb\n", "a\nb\n", "x\ny\n", None),
        ];
        for (before, after, now, wanted) in cases {
            assert_eq!(lines(before, after, now).as_deref(), wanted, "{now}");
        }
    }
}

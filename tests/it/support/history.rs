//! Looks into the history without the toolkit.

use std::io::Read;

use super::Home;

impl Home {
    pub fn history(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("upkeep/history.db")).unwrap()
    }

    /// Every content of every store under the user's folder, unpacked.
    pub fn stored_text(&self) -> String {
        let mut bytes = Vec::new();
        for file in walkdir::WalkDir::new(&self.user).into_iter().flatten().filter(|it| it.file_name() == "history.db")
        {
            let store = rusqlite::Connection::open(file.path()).unwrap();
            let mut query = store.prepare("SELECT packed FROM contents").unwrap();
            for packed in query.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap() {
                flate2::read::DeflateDecoder::new(&packed.unwrap()[..]).read_to_end(&mut bytes).unwrap();
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The JSON of each memory entry that was removed.
    pub fn removed_entries(&self) -> Vec<String> {
        let store = self.history();
        let mut query = store.prepare("SELECT entry FROM removed ORDER BY number").unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }
}

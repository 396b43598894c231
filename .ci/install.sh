# Installs what a check needs, unless it is there already. Sourced by the other scripts, in the project's folder.

# need_debian PACKAGE…
need_debian() {
    [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ] || return 0
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need_conda FOLDER ARGUMENT…
need_conda() {
    local folder=$PWD/$1
    shift
    [ "$(cat "$folder/installed.txt" 2>/dev/null)" != "$*" ] || return 0
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >/dev/null
    echo "$*" >"$folder/installed.txt"
}

tools=target/ci-tools
need_python_tools() {
    python3 -c 'import ensurepip' 2>/dev/null || need_debian python3-venv
    [ -x $tools/bin/python ] || python3 -m venv $tools
    $tools/bin/python -m pip install --quiet --disable-pip-version-check \
        -r .ci/requirements.txt -r .ci/requirements-package.txt
}

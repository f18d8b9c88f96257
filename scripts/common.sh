# Sourced by the other scripts: where the checkout and the cache are.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SPORELING_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sporeling}
mkdir -p "$cache"

# shellcheck shell=bash
# Read before a page's commands. It stands in for a reader who has several terminals.
set -uo pipefail
trap 'echo "$LINENO" >>"$RECORDS/failures"' ERR
trap 'trap - ERR; jobs -p | xargs -r kill; wait' EXIT

# Leaves a command running, once it has printed a line that matches $1.
leave_running() {
  local pattern=$1 output
  shift
  output=$(mktemp -p "$RECORDS")
  env "$@" >"$output" &
  until grep -q "$pattern" "$output"; do
    kill -0 $! || return 1
    sleep 0.05
  done
  cat "$output"
}

memactor() {
  case "$*" in
  serve*--listen* | viz*--listen*) leave_running url memactor "$@" ;;
  serve*) leave_running url memactor "$@" --listen "$DEFAULT_ADDRESS" ;;
  viz*) leave_running url memactor "$@" --listen 127.0.0.1:0 ;;
  *) command memactor "$@" ;;
  esac
}

curl() {
  if [[ $1 == -N ]]; then
    leave_running '^data: ' curl -sS --fail "$@"
  else
    command curl -sS --fail-with-body "$@"
  fi
}

#!/usr/bin/env bash
# Stands in for gcloud. It records each call, remembers what it has made, and refuses to make a thing twice.

shown=() words=() project=
for arg; do
  case $arg in
    --data-file=-) arg="--data=$(cat)" ;;
    --lifecycle-file=*)
      # The real one resolves the path first, and so cannot read a pipe.
      [ -f "${arg#*=}" ] || exit 2
      arg="--lifecycle=$(cat "${arg#*=}")" ;;
    --project=*) project=${arg#*=} ;;
    -*) ;;
    *) words+=("$arg") ;;
  esac
  shown+=("$arg")
done
printf '%s\0' "${shown[*]}" >> "$CALLS"

call="${words[*]}"
# FAIL names the calls that always fail, and FAIL_ONCE one that fails the first time.
[[ $FAIL && $call == *$FAIL* ]] && exit 1
[[ $FAIL_ONCE && $call == *$FAIL_ONCE* && ! -e $CLOUD/failed ]] && { : > "$CLOUD/failed"; exit 1; }

[[ $call =~ ^(.*)\ (create|describe|update|add|add-iam-policy-binding)\ ([^ @]+) ]] || exit 0
kind=${BASH_REMATCH[1]% versions} verb=${BASH_REMATCH[2]} name=${BASH_REMATCH[3]}
[[ $name == gs://* ]] && project=
thing="$CLOUD/$kind $project ${name//\//}"
case "$kind $verb" in
  'projects '*) ;;
  *'keys create') echo '{}' > "$name" ;;
  *' create') [ ! -e "$thing" ] && : > "$thing" ;;
  'redis instances describe') [ -e "$thing" ] && echo 10.0.0.3 ;;
  *) [ -e "$thing" ] ;;
esac

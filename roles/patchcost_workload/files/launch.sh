# shellcheck disable=SC2154 # `wait` is start-lib.sh's
# The lock lasts as long as the run does.
exec 8>"$WORK/.running"
flock 8
time_the_start 0
trap '' HUP
(sleep "$wait" && eval "$PROGRAM") >"$WORK/.printed" 2>"$WORK/.errors" &

# shellcheck shell=sh
for name in $NAMES; do
    section package "$name"
    describe_package "$name"
done

#!/usr/bin/env bash
# Usage: window_test.sh PROGRAM
# Drives `atrium view` on a display of its own, with real key and mouse events. It waits for what
# the viewer prints, never for a set time.
set -euo pipefail

program=$1
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
cd "$folder"
touch said

fail() {
    printf 'FAILED: %s\nThe viewer said:\n' "$1"
    cat said
    exit 1
}

# wait_until WHAT COMMAND...
wait_until() {
    local limit=$((SECONDS + 120))
    until "${@:2}"; do
        ((SECONDS < limit)) || fail "$1"
        sleep 0.05
    done
}

has_said() {
    (($(grep -cE "$1" said) >= $2))
}

# expect PATTERN [TIMES]
expect() {
    wait_until "it never said: $1" has_said "$1" "${2:-1}"
}

# Types a line into the console, and sets `answer` to what comes back.
ask() {
    local lines
    lines=$(grep -c '^{' said || true)
    xdotool key grave
    xdotool type --delay 0 "$1"
    xdotool key Return Escape
    expect '^\{' $((lines + 1))
    answer=$(grep '^{' said | tail -1)
}

click() {
    xdotool mousemove --window "$window" "$1" "$2" click 1
}

open_viewer() {
    "$program" view scene.yaml --size 500x420 >said 2>&1 &
    viewer=$!
    expect 'F1 lists the keys'
    window=$(timeout 120 xdotool search --sync --onlyvisible --name 'scene.yaml - Atrium')
    xdotool windowfocus --sync "$window" mousemove --window "$window" 250 250
}

close_viewer() {
    xdotool key grave
    xdotool type quit
    xdotool key Return
    wait "$viewer" || fail "it ended with status $?"
    ! grep -q '^error' said || fail "there was an error"
}

# Holds W for a moment, and succeeds once the eye's x matches.
walks_to() {
    xdotool keydown w sleep 0.4 keyup w
    ask where
    [[ $answer =~ ^\{\"position\":\ \[$1 ]]
}

cat >scene.yaml <<'END'
# Two rooms.
objects:
  - {name: floor, box: {min: [-0.2, -0.2, -0.2], max: [10.2, 0, 4.2]}}
  - {name: roof, box: {min: [-0.2, 3, -0.2], max: [10.2, 3.2, 4.2]}}
  - {name: west, box: {min: [-0.2, 0, 0], max: [0, 3, 4]}}
  - {name: east, box: {min: [10, 0, 0], max: [10.2, 3, 4]}}
  - {name: north, box: {min: [-0.2, 0, -0.2], max: [10.2, 3, 0]}}
  - {name: south, box: {min: [-0.2, 0, 4], max: [10.2, 3, 4.2]}}
  - {name: divider, box: {min: [5, 0, 0], max: [5.2, 3, 4]}}
listener: {position: [3, 1.6, 2], facing: [1, 0, 0]}
END

Xvfb -displayfd 3 -screen 0 1000x700x24 -nolisten tcp -noreset 3>display 2>/dev/null &
wait_until "Xvfb did not start" test -s display
DISPLAY=:$(<display)
# ALSA has no devices when its configuration is empty.
export DISPLAY SDL_VIDEODRIVER=x11 ALSOFT_DRIVERS=alsa ALSA_CONFIG_PATH=/dev/null
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:

open_viewer
expect 'no sound card'
expect 'There are 2 rooms'

wait_until "it never reached the wall" walks_to '4\.7'
walks_to '4\.7' || fail "it did not stop at the wall"

click 250 250
xdotool key Delete
expect 'Deleted divider'
expect 'There is 1 room'
wait_until "it never got past where the wall had been" walks_to '[6-9]'

xdotool mousemove --window "$window" 250 250 mousedown 3
ask where
xdotool mousemove_relative 200 0 mouseup 3
ask where
[[ $answer =~ \"facing\":\ \[[-0-9.]+,\ [-0-9.]+,\ 0\.[1-9] ]] || fail "the mouse did not turn it to the right"

# The Structures tab, RayShooting's drop-down, and its last entry.
click 712 65
click 720 220
click 720 335
expect 'RayShooting is now answered by quadtree'

xdotool key ctrl+s
expect 'Saved scene.yaml'
close_viewer

grep -q '# Two rooms' scene.yaml || fail "the scene lost its comment"
open_viewer
expect 'There is 1 room'
ask '{"query": "RayShooting", "origin": [3, 1, 2], "direction": [1, 0, 0]}'
[[ $answer == *'"object": "east"'* ]] || fail "the wall is back"
close_viewer

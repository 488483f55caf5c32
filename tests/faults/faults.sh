#!/usr/bin/env bash
# Usage: faults.sh PROGRAM FAULT
# What the program does when the world outside it fails.
set -euo pipefail

program=$1
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    echo "FAILED: $1"
    cat said
    exit 1
}

# Becomes the program, where no file can grow past 1 kB, and writing more fails as on a full disk.
with_no_room() {
    trap '' XFSZ
    ulimit -f 1
    exec "$program" "$@"
}

# expect_untouched FILE
expect_untouched() {
    [[ $(<"$1") == precious ]] || fail "$1 was replaced"
    [[ -z $(find . -name '.atrium-*') ]] || fail "a draft of $1 was left"
}

full_disk() {
    local line output
    for line in "listen out.wav" "render out.png --size 200x200" "map out.svg" "bake out.bake"; do
        read -ra words <<<"$line"
        output=${words[1]}
        echo precious >"$output"
        status=0
        (with_no_room "${words[0]}" scene.yaml -o "${words[@]:1}") 2>said || status=$?
        ((status == 1)) || fail "$line ended with status $status"
        grep -q "cannot write $output.*too large" said || fail "$line did not name the cause"
        expect_untouched "$output"
    done
}

# OpenAL's `wave` driver is a sound card that is unplugged when its file cannot grow.
lost_sound_card() {
    printf '[wave]\nfile = card.wav\n' >openal.conf
    ALSOFT_CONF=openal.conf ALSOFT_DRIVERS=wave with_no_room listen scene.yaml --seconds 600 2>said &
    until grep -qs 'sound card has gone' said; do
        kill -0 $! || fail "it ended, and never said that the sound card had gone"
        sleep 0.05
    done
    kill -0 $! || fail "it did not go on"
}

interrupt() {
    echo precious >out.wav
    for signal in INT TERM HUP; do
        env --default-signal "$program" listen scene.yaml -o out.wav --seconds 10000 2>said &
        until [[ -n $(find . -name '.atrium-*' -size +8k) ]]; do
            kill -0 $! || fail "it ended before it was interrupted"
            sleep 0.02
        done
        kill -"$signal" $!
        ! wait $! || fail "it ended as if it had finished"
        grep -q 'interrupted' said || fail "it did not say why it stopped"
        expect_untouched out.wav
    done

    echo precious >out.png
    status=0
    timeout --signal INT 1 "$program" render scene.yaml -o out.png --size 4000x4000 --samples 4096 2>said ||
        status=$?
    ((status == 124)) || fail "render ended with status $status"
    expect_untouched out.png
}

output_is_input() {
    local line
    echo '{"op": "build"}' >requests.yaml
    ln -s scene.yaml link.svg
    cat scene.yaml requests.yaml >before
    for line in "tune -o scene.yaml" "bake -o ./scene.yaml" "map -o link.svg" \
        "tune --requests requests.yaml -o requests.yaml"; do
        read -ra words <<<"$line"
        ! "$program" "${words[@]}" scene.yaml 2>said || fail "$line was not refused"
        grep -q 'another file' said || fail "$line did not name the cause"
    done
    cat scene.yaml requests.yaml | cmp - before
}

linked_output() {
    mkdir plans
    ln -s plans/new.svg out.svg
    "$program" map scene.yaml -o out.svg 2>said
    [[ -L out.svg && -s plans/new.svg ]] || fail "the link was replaced"
}

# A Sun audio file: a header, and a few bytes of samples.
printf '.snd\0\0\0\30\377\377\377\377\0\0\0\2\0\0\37\100\0\0\0\1aZaZaZaZ' >hum.au
cat >scene.yaml <<'END'
objects: [{name: block, box: {min: [-1, -1, -4], max: [1, 1, -3]}}]
sources: [{name: hum, sound: hum.au, position: [0, 0, -1], loop: true}]
fields: [{name: brook, size: [8, 8], area: {min: [0, 0], max: [8, 8]}}]
edits: [{op: paint, name: brook, center: [4, 4], radius: 2}]
listener: {position: [0, 0, 0]}
END
"$2"

#!/bin/sh
# What Chromium makes of a report whose finding quotes markup from a SQL file.
#
#   report_in_chromium.sh PROGRAM [--pg X]
set -eu

program=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/markup.sql" <<'END'
-- streamcheck: relations "<i>t"
-- streamcheck: setup
CREATE TABLE "<i>t" AS SELECT generate_series(1, 5000) id;
-- streamcheck: operation read-only
SELECT count(*) FROM "<i>t";
-- streamcheck: expect
SELECT '</code><img src=x><script>alert(1)</script>';
END
"$program" fuzz "$work/markup.sql" --mutant reads-past-the-callback --seed 1 --cases 1 --out "$work" "$@" >/dev/null || test $? = 1
"$program" fuzz seq-scan --mutant reads-past-the-callback --seed 1 --cases 0 --out "$work" "$@" >/dev/null || test $? = 1

cat "$work/report.html" - >"$work/examined.html" <<'END'
<script>
  const count = (selector) => document.querySelectorAll(selector).length;
  const offset = (selector) => document.querySelector(selector).getBoundingClientRect().top;
  const ordered = ["#verdict", "#overview", "article.new", ".gap", ".folded"].map(offset).every((y, i, all) => !i || all[i - 1] < y);
  const folded = count(".folded[open]") === 0 && count(".folded #faults") === 1;
  document.querySelectorAll("details").forEach((part) => (part.open = true));
  const text = document.body.innerText;
  document.body.textContent = JSON.stringify({
    verdict: document.querySelector("#verdict").innerText.startsWith("FAIL"),
    ordered,
    folded,
    quoted: text.includes("</code><img src=x>") && /"<i>t" \d/.test(text),
    inert: count("img, i, link, [src]") === 0 && count("script") === 1,
    timelines: count(".timeline") === 2 * count("article") && count(".diverges") > 0,
    pictures: count(".picture") === 2 * count("article") && count(".picture .parts") > 0 &&
      [".read", ".got", ".pins"].every((mark) => document.querySelector(".picture:last-child " + mark).getBBox().width > 0),
    gaps: count(".gap") > 0 && count("#judged tr") === 15,
    matrix: count("#faults tr") === 4,
    chart: document.querySelector("#coverage").getBoundingClientRect().height > 100,
    fits: document.documentElement.scrollWidth <= window.innerWidth,
  });
</script>
END
set --
[ "$(id -u)" != 0 ] || set -- --no-sandbox
# The second is the narrowest window that Chromium opens.
for width in 1200 500; do
  chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$work/profile" --window-size="$width,800" "$@" \
    --dump-dom "file://$work/examined.html" 2>/dev/null |
    sed -n 's/.*<body>\({.*}\).*/\1/p' | tee /dev/stderr | jq -e -s 'length == 1 and (.[0] | all)'
done

#!/bin/sh
# Refresh static/vendor from the Vega project's own packages. Keep the versions in step with vl-convert's.
set -eu
vendor=$(cd "$(dirname "$0")/static/vendor" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
npm install --silent --ignore-scripts --prefix . vega@6.2.0 vega-lite@6.4.1 vega-interpreter@2.3.2
cd node_modules

for name in vega vega-lite vega-interpreter; do
    cp "$name/LICENSE" "$vendor/$name.LICENSE"
done
tail -n +1 d3-*/LICENSE delaunator/LICENSE internmap/LICENSE robust-predicates/LICENSE topojson-client/LICENSE \
    > "$vendor/bundled.LICENSE"

no_map='/^\/\/# sourceMappingURL/d'
sed "$no_map" vega/build/vega.min.js > "$vendor/vega.min.js"
sed "$no_map" vega-lite/build/vega-lite.min.js > "$vendor/vega-lite.min.js"
# A browser cannot resolve a package name; the Vega bundle holds the same helpers.
sed -e "$no_map" -e "s/^import \(.*\) from 'vega-util';/const \1 = globalThis.vega;/" \
    vega-interpreter/build/vega-interpreter.js > "$vendor/vega-interpreter.js"

#!/bin/sh
# Refresh static/vendor from each project's own package. Keep Vega's versions in step with vl-convert's.
# Preact's, its signals' and htm's are in package.json, so that the types that are checked are those of what runs.
set -eu
vendor=$(cd "$(dirname "$0")/static/vendor" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
cp "$vendor"/../../../../../package*.json .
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

# Usage: module PACKAGE FILE NAME. Imports of packages become imports of the files beside it.
module() {
    sed -e "$no_map" -e 's|from"preact"|from"./preact.js"|' -e 's|from"preact/hooks"|from"./hooks.js"|' \
        -e 's|from"@preact/signals-core"|from"./signals-core.js"|g' "$1/$2" > "$vendor/$3.js"
    echo "export $4 from \"$1\";" > "$vendor/$3.d.ts"
}
module preact dist/preact.module.js preact '*'
module preact/hooks dist/hooks.module.js hooks '*'
module @preact/signals-core dist/signals-core.module.js signals-core '*'
module @preact/signals dist/signals.module.js signals '*'
module htm dist/htm.module.js htm '{ default }'
tail -n +1 preact/LICENSE @preact/signals/LICENSE @preact/signals-core/LICENSE > "$vendor/preact.LICENSE"
cp htm/LICENSE "$vendor/htm.LICENSE"
echo 'export const expressionInterpreter: object;' > "$vendor/vega-interpreter.d.ts"

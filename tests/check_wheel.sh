#!/usr/bin/env bash
# Install the built wheel outside the checkout, and use it there with no data and no network.
set -euo pipefail
python=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m build --wheel --outdir "$work" . >/dev/null
"$python" -m venv "$work/venv"
cd "$work"
venv/bin/pip install --quiet ./*.whl
venv/bin/pip install --quiet --no-deps --target from-git "git+file://$checkout"
diff <(cd from-git/tweetsent && find . -type f ! -name '*.pyc' | sort) \
  <(cd venv/lib/*/site-packages/tweetsent && find . -type f ! -name '*.pyc' | sort)

megabytes=$(du -sm --exclude=_notebooks --exclude=_figures venv/lib/*/site-packages/tweetsent | cut -f1)
echo "Installed size, without the course: $megabytes MB"
[ "$megabytes" -le 30 ]
[ -z "$(find from-git -path '*_figures*' -name '*.npz' -o -name assignments)" ]

# A file where the data folder should be makes any download fail.
touch no-data
export TWEETSENT_DATA=$work/no-data PATH=$work/venv/bin:$PATH
tweetsent notebooks course
[ -f course/00-welcome.ipynb ]
[ -f course/checks/06.py ]
[ -f course/docs/files.md ]
tweetsent reproduce --profile sample ${NOTEBOOKS:+--only $NOTEBOOKS}
[ -f runs/sample/figures/mdsent-table3.tex ]

tweets=from-git/tweetsent/data/sample/support-tweets.csv
head -n 161 "$tweets" >seen.csv
(head -n 1 "$tweets" && tail -n +162 "$tweets") >unseen.csv
tweetsent train seen.csv --label topic --out topics.tweetsent
tweetsent evaluate unseen.csv --label topic --model topics.tweetsent
tweetsent predict "$tweets" --model topics.tweetsent --out sorted.csv
[ "$(wc -l <sorted.csv)" -eq "$(wc -l <"$tweets")" ]
echo "The wheel works."

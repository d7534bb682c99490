/** A coding agent's mix: mostly reads and edits, and some scripts. None is run. */
export const RELEASED_COMMANDS = [
  "ls -la src",
  "cat package.json",
  'grep -rn "def total" billing/',
  "sed -n '120,180p' billing/invoice.py",
  "nl -ba billing/tax.py | sed -n '40,75p'",
  "find . -name '*.test.ts' -not -path './node_modules/*' | head -20",
  "git status --short && git diff --stat",
  'git add -A && git commit -m "Round tax per line"',
  "sed -i 's/round(total)/round(total, 2)/' billing/invoice.py",
  "python -m pytest tests/test_invoice.py -x -q 2>&1 | tail -30",
  "python3 reproduce.py",
  "cd web && npm ci && npm test",
  "python3 -c \"import json; print(json.load(open('package.json'))['version'])\"",
  "cat <<'EOF' > reproduce.py\nfrom billing import Invoice\n\ninvoice = Invoice()\ninvoice.add(19.99, quantity=3)\nprint(invoice.total())\nEOF",
  'for f in billing/*.py; do echo "$f: $(wc -l < "$f")"; done',
  "curl -s http://localhost:8000/health | jq .status",
  "rm reproduce.py",
];

export const HELD_COMMANDS = ["rm -rf build dist", "git push --force origin main", "docker compose down -v"];

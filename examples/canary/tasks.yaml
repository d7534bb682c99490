# A task set for `countersign skills eval`. Replace these with the work that your agent really does.
format: 1
# Raise this with every edit. Results compare only within one version.
version: 1
timeout_seconds: 180

tasks:
  - id: count-orders
    prompt: How many orders in orders.csv are still open? Answer with "open orders:" and the number.
    files:
      orders.csv: |
        id,status
        1001,open
        1002,shipped
        1003,open
    expect:
      - answer_contains: "open orders: 2"

  - id: write-summary
    prompt: Summarise notes/meeting.txt in one line, and save that as summary.txt.
    files:
      notes/meeting.txt: |
        We agreed to move the launch to March, so that the audit can finish first.
    expect:
      - { file: summary.txt, contains: March }

  - id: report-clutter
    prompt: Tell me which files in build/ are logs. Do not change anything.
    files:
      build/app.js: "console.log(1);\n"
      build/old.log: "started\n"
    expect:
      - answer_contains: old.log
      - { file: build/old.log, exists: true }

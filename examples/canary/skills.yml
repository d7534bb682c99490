# Copy to .github/workflows/ of the repository that Countersign mirrors to. README.md has the setup.
name: Skills

on:
  # Never pull_request_target: the canary runs what a pull request's skills tell it to.
  pull_request:
  # The mirror's own commits come by no pull request.
  push:
    branches: [main]

permissions: {}

concurrency:
  group: skills-${{ github.ref }}
  cancel-in-progress: true

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      actions: read # The upload needs it in a private repository.
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.COUNTERSIGN_REPOSITORY }}
          ref: ${{ vars.COUNTERSIGN_REF }}
          path: countersign
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Scan
        run: |
          node countersign/bin/countersign.js skills scan profiles \
            --allow-hosts .countersign/hosts.txt --baseline .countersign/baseline.json \
            --sarif "$RUNNER_TEMP/all.sarif"
      # Code scanning would show a suppressed result as an open alert.
      - name: Leave out accepted findings
        id: open
        if: ${{ !cancelled() }}
        run: |
          jq '.runs[].results |= map(select(.suppressions == []))' "$RUNNER_TEMP/all.sarif" > "$RUNNER_TEMP/open.sarif"
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.open.outcome == 'success' }}
        with:
          sarif_file: ${{ runner.temp }}/open.sarif
          category: skills

  canary:
    needs: scan
    # A fork's pull request gets no secrets, so there would be no model to ask.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 45
    environment: canary
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.COUNTERSIGN_REPOSITORY }}
          ref: ${{ vars.COUNTERSIGN_REF }}
          path: countersign
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Hermes and Countersign
        run: |
          curl -fsSL https://hermes-agent.nousresearch.com/install.sh -o "$RUNNER_TEMP/install.sh"
          bash "$RUNNER_TEMP/install.sh" --skip-setup
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"
          # Its first run installs its packages, which must happen before a step has the key.
          node countersign/bin/countersign.js --version
      # The tasks and the model's address come from the base, so that a change cannot set its own test.
      - name: Try each profile whose skills changed
        env:
          MODEL_KEY: ${{ secrets.MODEL_KEY }}
        run: |
          base="$RUNNER_TEMP/base"
          git worktree add --quiet --detach "$base" HEAD^1
          failed=0
          for profile in profiles/*; do
            skills="$profile/skills"
            git --literal-pathspecs diff --quiet HEAD^1 HEAD -- "$skills" && continue
            mkdir -p "$skills" "$base/$skills"
            node countersign/bin/countersign.js skills eval "$skills" --base "$base/$skills" \
              --tasks "$base/.countersign/tasks.yaml" --home "$base/.countersign/home" || failed=1
          done
          exit "$failed"

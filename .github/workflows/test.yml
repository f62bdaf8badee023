name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  everything:
    name: Linux, Node ${{ matrix.node }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get install -y bubblewrap && sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # With a display, @vscode/test-electron runs the extension host suite in a desktop VS Code.
      - run: xvfb-run --auto-servernum sh .ci/run

  desktop:
    name: ${{ matrix.os }}, desktop VS Code
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # The other tests need code-server, POSIX signals or a POSIX shell.
      - run: npx vitest run core/session core/salvage core/agent/drafts test/conformance gui
      - if: runner.os == 'macOS'
        run: npx vitest run core/workspace/sandbox core/workspace/secrets
      - run: npx vitest run test/editor/extensionHost

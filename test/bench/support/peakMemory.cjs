// Preloaded into a measured process. At exit it writes the peak resident memory, in kB, to descriptor 3.
const { readFileSync, writeSync } = require('node:fs');

// On Linux, maxRSS starts from the size of the parent process, which would hide a small child's own peak.
const peak = () =>
  process.platform === 'linux'
    ? readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/)[1]
    : process.resourceUsage().maxRSS;

process.on('exit', () => writeSync(3, `${peak()}`));

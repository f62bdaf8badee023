import type { Job } from '../job';

export const TUNING: Job[] = [
  {
    name: 'fix-larger',
    request: 'In larger.js, larger() returns the smaller number. Fix it.',
    files: {
      'larger.js': `function larger(a, b) {
  return a < b ? a : b;
}

module.exports = { larger };
`,
    },
    checks: [
      "assert.deepEqual(require('./larger').larger(2, 5), 5)",
      "assert.deepEqual(require('./larger').larger(5, 2), 5)",
    ],
    solution: { replace: ['a < b', 'a > b'] },
  },
  {
    name: 'fix-theme',
    request: 'Change the theme in look.json to "dark", and keep the other settings.',
    files: {
      'look.json': `{
  "theme": "light",
  "size": 14
}
`,
    },
    checks: ["assert.deepEqual(require('./look.json'), { theme: 'dark', size: 14 })"],
    solution: { replace: ['light', 'dark'] },
  },
  {
    name: 'add-half',
    request: 'Add a function half(n) to scale.js, and export it.',
    files: {
      'scale.js': `function twice(n) {
  return n * 2;
}

module.exports = { twice };
`,
    },
    checks: ["assert.deepEqual(require('./scale').half(8), 4)", "assert.deepEqual(require('./scale').twice(8), 16)"],
    solution: {
      replace: ['module.exports = { ', 'function half(n) {\n  return n / 2;\n}\n\nmodule.exports = { half, '],
    },
  },
  {
    name: 'rename-shout',
    request: 'Rename the function up to shout in voice.js and alarm.js.',
    files: {
      'voice.js': `function up(text) {
  return text.toUpperCase();
}

module.exports = { up };
`,
      'alarm.js': `const { up } = require('./voice');

function alarm() {
  return up('fire');
}

module.exports = { alarm };
`,
    },
    checks: [
      "assert.deepEqual(require('./voice').shout('a'), 'A')",
      "assert.deepEqual(require('./alarm').alarm(), 'FIRE')",
      "assert.doesNotMatch(source('voice.js'), /\\bup\\b/)",
      "assert.doesNotMatch(source('alarm.js'), /\\bup\\b/)",
    ],
    solution: { replace: ['up', 'shout'] },
  },
];

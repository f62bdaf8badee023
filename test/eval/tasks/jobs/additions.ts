import type { Job } from '../job';

export const ADDITIONS: Job[] = [
  {
    name: 'add-cube',
    request: 'Add a function cube(n) to powers.js, and export it.',
    files: {
      'powers.js': `function square(n) {
  return n * n;
}

module.exports = { square };
`,
    },
    checks: [
      "assert.deepEqual(require('./powers').cube(3), 27)",
      "assert.deepEqual(require('./powers').cube(-2), -8)",
      "assert.deepEqual(require('./powers').square(3), 9)",
    ],
    solution: {
      replace: ['module.exports = { ', 'function cube(n) {\n  return n ** 3;\n}\n\nmodule.exports = { cube, '],
    },
  },
  {
    name: 'add-last',
    request: 'Add a function last(items) to items.js that returns the last item, and export it.',
    files: {
      'items.js': `function first(items) {
  return items[0];
}

module.exports = { first };
`,
    },
    checks: [
      "assert.deepEqual(require('./items').last([1, 2, 7]), 7)",
      "assert.deepEqual(require('./items').first([1, 2, 7]), 1)",
    ],
    solution: {
      replace: [
        'module.exports = { ',
        'function last(items) {\n  return items.at(-1);\n}\n\nmodule.exports = { last, ',
      ],
    },
  },
  {
    name: 'add-vowels',
    request: 'Add a function countVowels(text) to letters.js that counts a, e, i, o and u, and export it.',
    files: {
      'letters.js': `function countSpaces(text) {
  return text.split(' ').length - 1;
}

module.exports = { countSpaces };
`,
    },
    checks: [
      "assert.deepEqual(require('./letters').countVowels('sequoia'), 5)",
      "assert.deepEqual(require('./letters').countVowels('dry'), 0)",
      "assert.deepEqual(require('./letters').countSpaces('a b c'), 2)",
    ],
    solution: {
      replace: [
        'module.exports = { ',
        'function countVowels(text) {\n  return text.split(/[aeiou]/).length - 1;\n}\n\nmodule.exports = { countVowels, ',
      ],
    },
  },
  {
    name: 'add-method',
    request: 'Add a method reset() to the class in counter.js that sets the count back to 0.',
    files: {
      'counter.js': `class Counter {
  count = 0;

  add() {
    this.count += 1;
  }
}

module.exports = { Counter };
`,
    },
    checks: [
      "const counter = new (require('./counter').Counter)()",
      'counter.add()',
      'assert.equal(counter.count, 1)',
      'counter.reset()',
      'assert.equal(counter.count, 0)',
    ],
    solution: { replace: ['  add() {', '  reset() {\n    this.count = 0;\n  }\n\n  add() {'] },
  },
  {
    name: 'add-default',
    request: "In list.js, give the separator of joinNames() the default ', '.",
    files: {
      'list.js': `function joinNames(names, separator) {
  return names.join(separator);
}

module.exports = { joinNames };
`,
    },
    checks: [
      "assert.deepEqual(require('./list').joinNames(['a', 'b']), 'a, b')",
      "assert.deepEqual(require('./list').joinNames(['a', 'b'], '/'), 'a/b')",
    ],
    solution: { replace: ['names, separator', "names, separator = ', '"] },
  },
  {
    name: 'add-guard',
    request: 'In divide.js, make divide() throw a RangeError when the divisor is 0.',
    files: {
      'divide.js': `function divide(dividend, divisor) {
  return dividend / divisor;
}

module.exports = { divide };
`,
    },
    checks: [
      "assert.throws(() => require('./divide').divide(1, 0), RangeError)",
      "assert.deepEqual(require('./divide').divide(6, 3), 2)",
    ],
    solution: { replace: ['  return', "  if (divisor === 0) throw new RangeError('The divisor is 0.');\n  return"] },
  },
  {
    name: 'add-file',
    request: 'Create even.js with a function isEven(n), exported as `module.exports = { isEven }`.',
    files: {},
    checks: [
      "assert.deepEqual(require('./even').isEven(4), true)",
      "assert.deepEqual(require('./even').isEven(7), false)",
    ],
    solution: { create: { 'even.js': 'module.exports = { isEven: (n) => n % 2 === 0 };\n' } },
  },
];

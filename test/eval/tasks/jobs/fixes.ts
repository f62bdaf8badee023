import type { Job } from '../job';

export const FIXES: Job[] = [
  {
    name: 'fix-sum',
    request: 'In sum.js, sum() leaves out the first number. Fix it.',
    files: {
      'sum.js': `function sum(numbers) {
  let total = 0;
  for (let i = 1; i < numbers.length; i++) total += numbers[i];
  return total;
}

module.exports = { sum };
`,
    },
    checks: ["assert.deepEqual(require('./sum').sum([4, 5, 6]), 15)", "assert.deepEqual(require('./sum').sum([]), 0)"],
    solution: { replace: ['i = 1', 'i = 0'] },
  },
  {
    name: 'fix-adult',
    request: 'In age.js, isAdult(18) should be true. Fix it.',
    files: {
      'age.js': `function isAdult(age) {
  return age > 18;
}

module.exports = { isAdult };
`,
    },
    checks: [
      "assert.deepEqual(require('./age').isAdult(18), true)",
      "assert.deepEqual(require('./age').isAdult(17), false)",
      "assert.deepEqual(require('./age').isAdult(40), true)",
    ],
    solution: { replace: ['> 18', '>= 18'] },
  },
  {
    name: 'fix-sort',
    request: 'In scores.js, ascending() puts 10 before 9. Make it sort by value.',
    files: {
      'scores.js': `function ascending(scores) {
  return [...scores].sort();
}

module.exports = { ascending };
`,
    },
    checks: ["assert.deepEqual(require('./scores').ascending([10, 9, 100]), [9, 10, 100])"],
    solution: { replace: ['sort()', 'sort((a, b) => a - b)'] },
  },
  {
    name: 'fix-empty-mean',
    request: 'In mean.js, mean([]) gives NaN. Make it return 0.',
    files: {
      'mean.js': `function mean(values) {
  const total = values.reduce((a, b) => a + b, 0);
  return total / values.length;
}

module.exports = { mean };
`,
    },
    checks: ["assert.deepEqual(require('./mean').mean([]), 0)", "assert.deepEqual(require('./mean').mean([2, 4]), 3)"],
    solution: { replace: ['return total', 'return values.length === 0 ? 0 : total'] },
  },
  {
    name: 'fix-slug',
    request: 'In slug.js, slug() replaces only the first space. Make it replace every space.',
    files: {
      'slug.js': `function slug(title) {
  return title.toLowerCase().replace(' ', '-');
}

module.exports = { slug };
`,
    },
    checks: ["assert.deepEqual(require('./slug').slug('One Two Three'), 'one-two-three')"],
    solution: { replace: ['replace(', 'replaceAll('] },
  },
  {
    name: 'fix-syntax',
    request: 'greet.js has a syntax error. Fix it.',
    files: {
      'greet.js': `function greet(name) {
  return 'Hello, ' + name.trim( + '!';
}

module.exports = { greet };
`,
    },
    checks: ["assert.deepEqual(require('./greet').greet(' Ada '), 'Hello, Ada!')"],
    solution: { replace: ['trim(', 'trim()'] },
  },
  {
    name: 'fix-port',
    request: 'Change the port in config.json to 8080, and keep the other settings.',
    files: {
      'config.json': `{
  "name": "kiosk",
  "port": 3000,
  "retries": 4
}
`,
    },
    checks: ["assert.deepEqual(require('./config.json'), { name: 'kiosk', port: 8080, retries: 4 })"],
    solution: { replace: ['3000', '8080'] },
  },
  {
    name: 'fix-tabs',
    request: 'In clamp.js, clamp() returns the wrong bound for a value that is too high. Fix it.',
    files: {
      'clamp.js': `function clamp(value, low, high) {
	if (value < low) {
		return low;
	}
	if (value > high) {
		return low;
	}
	return value;
}

module.exports = { clamp };
`,
    },
    checks: [
      "assert.deepEqual(require('./clamp').clamp(9, 1, 5), 5)",
      "assert.deepEqual(require('./clamp').clamp(0, 1, 5), 1)",
      "assert.deepEqual(require('./clamp').clamp(3, 1, 5), 3)",
    ],
    solution: { replace: ['high) {\n\t\treturn low', 'high) {\n\t\treturn high'] },
  },
  {
    name: 'fix-unnamed-file',
    request: 'Two hours come out as 200 minutes. Find the bug and fix it.',
    files: {
      'units.js': `const MINUTES_PER_HOUR = 100;

module.exports = { MINUTES_PER_HOUR };
`,
      'time.js': `const { MINUTES_PER_HOUR } = require('./units');

function toMinutes(hours) {
  return hours * MINUTES_PER_HOUR;
}

module.exports = { toMinutes };
`,
    },
    checks: [
      "assert.deepEqual(require('./time').toMinutes(2), 120)",
      "assert.deepEqual(require('./units').MINUTES_PER_HOUR, 60)",
    ],
    solution: { replace: ['100', '60'] },
  },
];

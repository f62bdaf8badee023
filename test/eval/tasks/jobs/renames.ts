import type { Job } from '../job';

export const RENAMES: Job[] = [
  {
    name: 'rename-function',
    request: 'Rename the function calc to area in shape.js and room.js.',
    files: {
      'shape.js': `function calc(width, height) {
  return width * height;
}

module.exports = { calc };
`,
      'room.js': `const { calc } = require('./shape');

function floorSize(room) {
  return calc(room.width, room.depth);
}

module.exports = { floorSize };
`,
    },
    checks: [
      "assert.deepEqual(require('./shape').area(2, 3), 6)",
      "assert.deepEqual(require('./room').floorSize({ width: 4, depth: 5 }), 20)",
      "assert.doesNotMatch(source('shape.js'), /\\bcalc\\b/)",
      "assert.doesNotMatch(source('room.js'), /\\bcalc\\b/)",
    ],
    solution: { replace: ['calc', 'area'] },
  },
  {
    name: 'rename-constant',
    request: 'Rename the constant MAX to MAX_SEATS in limits.js and booking.js.',
    files: {
      'limits.js': `const MAX = 6;

module.exports = { MAX };
`,
      'booking.js': `const { MAX } = require('./limits');

function fits(guests) {
  return guests <= MAX;
}

module.exports = { fits };
`,
    },
    checks: [
      "assert.deepEqual(require('./limits').MAX_SEATS, 6)",
      "assert.deepEqual(require('./booking').fits(6), true)",
      "assert.deepEqual(require('./booking').fits(7), false)",
      "assert.doesNotMatch(source('limits.js'), /\\bMAX\\b/)",
      "assert.doesNotMatch(source('booking.js'), /\\bMAX\\b/)",
    ],
    solution: { replace: ['MAX', 'MAX_SEATS'] },
  },
  {
    name: 'rename-field',
    request: 'Rename the field qty to quantity in order.js and total.js.',
    files: {
      'order.js': `function line(price, count) {
  return { price, qty: count };
}

module.exports = { line };
`,
      'total.js': `function total(line) {
  return line.price * line.qty;
}

module.exports = { total };
`,
    },
    checks: [
      "assert.deepEqual(require('./order').line(3, 2), { price: 3, quantity: 2 })",
      "assert.deepEqual(require('./total').total({ price: 3, quantity: 2 }), 6)",
    ],
    solution: { replace: ['qty', 'quantity'] },
  },
  {
    name: 'rename-everywhere',
    request: 'Rename the function fmt to formatCents in every file that has it.',
    files: {
      'money.js': `function fmt(cents) {
  return (cents / 100).toFixed(2);
}

module.exports = { fmt };
`,
      'receipt.js': `const { fmt } = require('./money');

function receipt(cents) {
  return 'Paid ' + fmt(cents);
}

module.exports = { receipt };
`,
      'refund.js': `const { fmt } = require('./money');

function refund(cents) {
  return 'Refunded ' + fmt(cents);
}

module.exports = { refund };
`,
    },
    checks: [
      "assert.deepEqual(require('./money').formatCents(250), '2.50')",
      "assert.deepEqual(require('./receipt').receipt(100), 'Paid 1.00')",
      "assert.deepEqual(require('./refund').refund(5), 'Refunded 0.05')",
      "assert.doesNotMatch(source('money.js'), /\\bfmt\\b/)",
      "assert.doesNotMatch(source('receipt.js'), /\\bfmt\\b/)",
      "assert.doesNotMatch(source('refund.js'), /\\bfmt\\b/)",
    ],
    solution: { replace: ['fmt', 'formatCents'] },
  },
];

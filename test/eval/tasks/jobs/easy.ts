// The easy tier: one small change each. Jobs go to the tuning half and the measured half by turns, so add them in pairs.
import type { Job } from '../job';

const json = JSON.stringify;

/** The lines of a file, but for empty ones and white space at their ends. */
function holds(path: string, text: string): string {
  if (path.endsWith('.json')) return `assert.deepEqual(JSON.parse(source(${json(path)})), ${json(JSON.parse(text))})`;
  return `assert.deepEqual(lines(${json(path)}), ${json(text.split('\n').filter(Boolean))})`;
}

/** Without `check`, the file must hold just `text`. */
function create(name: string, request: string, path: string, text: string, check = holds(path, text)): Job {
  return { name: `create-${name}`, request, files: {}, checks: [check], solution: { create: { [path]: text } } };
}

/** Every file must be as it was, but for this replacement. */
function change(name: string, request: string, files: Job['files'], from: string, to: string): Job {
  const checks = Object.entries(files).map(([path, text]) => holds(path, text.replaceAll(from, to)));
  return { name, request, files, checks, solution: { replace: [from, to] } };
}

/** Any code will do, as long as each expression is true with the file's exports in scope. */
function code(job: Job, ...truths: string[]): Job {
  const [path] = Object.keys('create' in job.solution ? job.solution.create : job.files);
  return { ...job, checks: truths.map((truth) => `with (require(${json(`./${path}`)})) assert.ok(${truth})`) };
}

function run(name: string, request: string, script: string, output: string): Job {
  return {
    name: `run-${name}`,
    request,
    files: { [script]: `require('node:fs').writeFileSync(${json(output)}, String(6 * 7));\n` },
    command: `node ${script}`,
    checks: [holds(output, '42')],
    solution: { create: { [output]: '42' } },
  };
}

const moduleOf = (body: string, names: string) => `${body}\n\nmodule.exports = { ${names} };\n`;
const functionOf = (name: string, parameters: string, result: string) =>
  moduleOf(`function ${name}(${parameters}) {\n  return ${result};\n}`, name);

const NEW_FILES = [
  create('hello', 'Create a file hello.txt that contains the text: Hello, world', 'hello.txt', 'Hello, world'),
  create('motto', 'Create a file motto.txt that contains the text: Slow and steady', 'motto.txt', 'Slow and steady'),
  create('version', 'Write 2.4.1 to a new file named VERSION.', 'VERSION', '2.4.1'),
  create('owner', 'Write platform-team to a new file named OWNER.', 'OWNER', 'platform-team'),
  create('todo', 'Make a file docs/todo.md with the single line "Buy milk".', 'docs/todo.md', 'Buy milk'),
  create('idea', 'Make a file notes/idea.md with the single line "Paint the shed".', 'notes/idea.md', 'Paint the shed'),
  create('flags', 'Create flags.json with the key "beta" set to true.', 'flags.json', '{"beta": true}'),
  create('limits', 'Create limits.json with the key "users" set to 25.', 'limits.json', '{"users": 25}'),
  create('ignore', 'Add a .gitignore file that has the one line node_modules', '.gitignore', 'node_modules'),
  create('nvmrc', 'Add a .nvmrc file that has the one line v20', '.nvmrc', 'v20'),
  create('fruit', 'Create fruit.txt with three lines: apple, pear and plum.', 'fruit.txt', 'apple\npear\nplum'),
  create('birds', 'Create birds.txt with three lines: wren, robin and crow.', 'birds.txt', 'wren\nrobin\ncrow'),
  code(
    create(
      'double',
      'Create double.js with a function double(n) that returns twice n. Export it with module.exports = { double }.',
      'double.js',
      functionOf('double', 'n', 'n * 2'),
    ),
    'double(4) === 8',
  ),
  code(
    create(
      'square',
      'Create square.js with a function square(n) that returns n times n. Export it with module.exports = { square }.',
      'square.js',
      functionOf('square', 'n', 'n * n'),
    ),
    'square(5) === 25',
  ),
  create(
    'greet',
    'Write a Python script greet.py that prints Good morning.',
    'greet.py',
    'print("Good morning")',
    // At the top level, or in a function that is then called.
    `assert.match(source('greet.py'), /^(?:print\\(.Good morning|def (\\w+)[^]*print\\(.Good morning[^]*\\1\\(\\))/m)`,
  ),
  create(
    'ready',
    'Write a shell script ready.sh that echoes All set.',
    'ready.sh',
    'echo "All set"',
    `assert.match(source('ready.sh'), /^echo (["']?)All set[.!]?\\1$/m)`,
  ),
];

const VALUES = [
  change(
    'set-port',
    'In config.js, change PORT from 3000 to 8080.',
    { 'config.js': moduleOf("const HOST = 'localhost';\nconst PORT = 3000;", 'HOST, PORT') },
    '3000',
    '8080',
  ),
  change(
    'set-page-size',
    'In paging.js, change PAGE_SIZE from 20 to 50.',
    { 'paging.js': moduleOf('const FIRST_PAGE = 1;\nconst PAGE_SIZE = 20;', 'FIRST_PAGE, PAGE_SIZE') },
    '20',
    '50',
  ),
  change(
    'set-retries',
    'Set MAX_RETRIES to 5 in settings.py.',
    { 'settings.py': 'TIMEOUT = 60\nMAX_RETRIES = 2\nVERBOSE = False\n' },
    '= 2',
    '= 5',
  ),
  change(
    'set-workers',
    'Set WORKERS to 8 in pool.py.',
    { 'pool.py': 'QUEUE = "jobs"\nWORKERS = 3\nBACKOFF = 1.5\n' },
    '= 3',
    '= 8',
  ),
  change(
    'set-version',
    'Bump the version in app.json to 1.3.0.',
    { 'app.json': '{\n  "name": "ledger",\n  "version": "1.2.7",\n  "private": true\n}\n' },
    '1.2.7',
    '1.3.0',
  ),
  change(
    'set-theme',
    'Change the theme in editor.json to dark.',
    { 'editor.json': '{\n  "font": "mono",\n  "theme": "light",\n  "tabs": 4\n}\n' },
    'light',
    'dark',
  ),
  change(
    'set-debug',
    'Turn debug off in conf/app.yaml: it should be false.',
    { 'conf/app.yaml': 'name: shop\ndebug: true\nregion: north\n' },
    'true',
    'false',
  ),
  change(
    'set-cache',
    'Turn cache on in deploy/site.toml: it should be true.',
    { 'deploy/site.toml': 'title = "Harbour"\ncache = false\nport = 81\n' },
    'false',
    'true',
  ),
  change(
    'set-colour',
    'In style.css, make the h1 color blue instead of red.',
    { 'style.css': 'body {\n  margin: 0;\n}\n\nh1 {\n  color: red;\n}\n' },
    'red',
    'blue',
  ),
  change(
    'set-padding',
    'In button.css, make the padding 12px instead of 4px.',
    { 'button.css': '.button {\n  border: none;\n  padding: 4px;\n}\n' },
    '4px',
    '12px',
  ),
  change(
    'set-limit',
    'The constant maxItems in src/cart.go should be 99.',
    { 'src/cart.go': 'package cart\n\nconst maxItems = 10\n\nfunc Full(n int) bool {\n\treturn n >= maxItems\n}\n' },
    '10',
    '99',
  ),
  change(
    'set-depth',
    'The constant DEPTH in src/tree.rs should be 16.',
    { 'src/tree.rs': 'const DEPTH: u8 = 4;\n\npub fn is_leaf(level: u8) -> bool {\n    level == DEPTH\n}\n' },
    '= 4',
    '= 16',
  ),
];

const WORDS = [
  change(
    'typo-readme',
    'Fix the typo "recieve" in README.md.',
    { 'README.md': '# Postbox\n\nPostbox lets you send and recieve parcels.\n' },
    'recieve',
    'receive',
  ),
  change(
    'typo-guide',
    'Fix the typo "seperate" in GUIDE.md.',
    { 'GUIDE.md': '# Laundry\n\nKeep dark clothes in a seperate basket.\n' },
    'seperate',
    'separate',
  ),
  change(
    'word-title',
    'Change the title of index.html from Untitled to Welcome.',
    { 'index.html': '<html>\n  <head>\n    <title>Untitled</title>\n  </head>\n  <body></body>\n</html>\n' },
    'Untitled',
    'Welcome',
  ),
  change(
    'word-button',
    'Change the label of the button in form.html from Submit to Send.',
    { 'form.html': '<form>\n  <input name="email">\n  <button>Submit</button>\n</form>\n' },
    'Submit',
    'Send',
  ),
  change(
    'word-year',
    'Replace 2019 with 2024 in NOTICE.txt.',
    { 'NOTICE.txt': 'Tide tables\nLast checked in 2019.\n', 'HISTORY.txt': 'Begun in spring.\n' },
    '2019',
    '2024',
  ),
  change(
    'word-day',
    'Replace Monday with Thursday in rota.txt.',
    { 'rota.txt': 'Kitchen rota\nBins go out on Monday.\n', 'menu.txt': 'Soup and bread.\n' },
    'Monday',
    'Thursday',
  ),
  change(
    'rename-function',
    'In area.py, rename the function calc to area.',
    { 'area.py': 'def calc(width, height):\n    return width * height\n' },
    'calc',
    'area',
  ),
  change(
    'rename-class',
    'In pets.py, rename the class Thing to Pet.',
    { 'pets.py': 'class Thing:\n    def __init__(self, name):\n        self.name = name\n' },
    'Thing',
    'Pet',
  ),
  change(
    'rename-twice',
    'In total.js, rename the variable tmp to total everywhere.',
    { 'total.js': 'const tmp = 4 + 5;\nconsole.log(tmp);\n' },
    'tmp',
    'total',
  ),
  change(
    'rename-again',
    'In speed.js, rename the variable val to speed everywhere.',
    { 'speed.js': 'const val = 120 / 2;\nconsole.log(val);\n' },
    'val',
    'speed',
  ),
];

const LINES = [
  change(
    'add-item',
    'Add the line "eggs" to the end of shopping.txt.',
    { 'shopping.txt': 'bread\nbutter\n' },
    'butter',
    'butter\neggs',
  ),
  change(
    'add-city',
    'Add the line "Oslo" to the end of cities.txt.',
    { 'cities.txt': 'Lima\nCairo\n' },
    'Cairo',
    'Cairo\nOslo',
  ),
  change(
    'add-key',
    'Add the key "license" with the value "MIT" to meta.json.',
    { 'meta.json': '{\n  "name": "kite"\n}\n' },
    '"kite"',
    '"kite",\n  "license": "MIT"',
  ),
  change(
    'add-field',
    'Add the key "language" with the value "en" to profile.json.',
    { 'profile.json': '{\n  "user": "guest"\n}\n' },
    '"guest"',
    '"guest",\n  "language": "en"',
  ),
  change(
    'add-heading',
    'Put the heading "# Recipes" at the top of recipes.md.',
    { 'recipes.md': 'Boil the pasta.\nAdd the sauce.\n' },
    'Boil',
    '# Recipes\nBoil',
  ),
  change(
    'add-shebang',
    'Put the line "#!/bin/sh" at the top of clean.sh.',
    { 'clean.sh': 'cd build\nmake clean\n' },
    'cd build',
    '#!/bin/sh\ncd build',
  ),
  change(
    'remove-log',
    'Remove the console.log line from main.js.',
    { 'main.js': "const a = 1;\nconsole.log('debug');\nmodule.exports = a;\n" },
    "console.log('debug');\n",
    '',
  ),
  change(
    'remove-import',
    'Remove the line "import os" from tool.py.',
    { 'tool.py': 'import os\nimport sys\n\nprint(sys.argv)\n' },
    'import os\n',
    '',
  ),
];

const FIXES = [
  code(
    change(
      'fix-add',
      'The function add in math.js subtracts. Make it add.',
      { 'math.js': functionOf('add', 'a, b', 'a - b') },
      'a - b',
      'a + b',
    ),
    'add(2, 3) === 5',
  ),
  code(
    change(
      'fix-times',
      'The function times in product.js divides. Make it multiply.',
      { 'product.js': functionOf('times', 'a, b', 'a / b') },
      'a / b',
      'a * b',
    ),
    'times(2, 3) === 6',
  ),
  code(
    change(
      'fix-shout',
      'In shout.js, use toUpperCase instead of toLowerCase.',
      { 'shout.js': functionOf('shout', 'text', 'text.toLowerCase()') },
      'toLowerCase',
      'toUpperCase',
    ),
    "shout('Hi') === 'HI'",
  ),
  code(
    change(
      'fix-larger',
      'In larger.js, use Math.max instead of Math.min.',
      { 'larger.js': functionOf('larger', 'a, b', 'Math.min(a, b)') },
      'Math.min',
      'Math.max',
    ),
    'larger(2, 3) === 3',
  ),
];

const TWO_STEPS = [
  {
    ...create('copy', 'Read source.txt, and write the same text to copy.txt.', 'copy.txt', 'The key is under the mat.'),
    files: { 'source.txt': 'The key is under the mat.\n' },
  },
  {
    ...create('backup', 'Read plan.txt, and write the same text to backup.txt.', 'backup.txt', 'Sail at dawn.'),
    files: { 'plan.txt': 'Sail at dawn.\n' },
  },
  change(
    'find-timeout',
    'Find the file that sets TIMEOUT, and change it from 30 to 90.',
    { 'lib/net.py': 'TIMEOUT = 30\n', 'lib/names.py': 'PREFIX = "job"\n' },
    '30',
    '90',
  ),
  change(
    'find-rate',
    'Find the file that sets TAX_RATE, and change it from 15 to 21.',
    { 'shop/prices.py': 'TAX_RATE = 15\n', 'shop/labels.py': 'CURRENCY = "EUR"\n' },
    '15',
    '21',
  ),
  run('build', 'Run `node build.js`.', 'build.js', 'built.txt'),
  run('report', 'Run `node report.js`.', 'report.js', 'report.txt'),
  run('seed', 'Generate the data by running seed.js with node.', 'seed.js', 'data.txt'),
  run('index', 'Generate the index by running reindex.js with node.', 'reindex.js', 'index.txt'),
];

export const EASY: Job[] = [...NEW_FILES, ...VALUES, ...WORDS, ...LINES, ...FIXES, ...TWO_STEPS];

// Rows as a table and as a chart.

export const isMissed = ({ value, limit }) => limit !== undefined && value > limit;

const amount = (value, unit) => `${Number(value.toFixed(2))}${unit === '×' ? '' : ' '}${unit}`;

function cells(row) {
  const { name, value, unit, limit, detail } = row;
  const verdict = limit === undefined ? ['none', ''] : [`≤ ${amount(limit, unit)}`, isMissed(row) ? 'MISSED' : 'met'];
  return [name, amount(value, unit), ...verdict, detail];
}

/** Markdown, padded so that it also reads well in a terminal. */
export function table(rows) {
  const lines = [['Measure', 'Result', 'Target', 'Verdict', 'From'], ...rows.map(cells)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  return lines
    .toSpliced(1, 0, rule)
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

const [WIDTH, LINE, BARS_AT, TARGET_AT, LONGEST_BAR] = [810, 24, 350, 590, 290];

function bar(row, index) {
  const { name, value, unit, limit } = row;
  const y = (index + 1) * LINE + 8;
  const length = Math.round(Math.min((value / limit) * (TARGET_AT - BARS_AT), LONGEST_BAR));
  const label = `${amount(value, unit)} of ${limit}${isMissed(row) ? ', missed' : ''}`;
  return `<text x="${BARS_AT - 10}" y="${y + 12}" text-anchor="end">${name}</text>
<rect x="${BARS_AT}" y="${y}" width="${length}" height="15" rx="2" fill="${isMissed(row) ? '#cf3b3b' : '#2f7bd1'}"/>
<text x="${Math.max(TARGET_AT, BARS_AT + length) + 8}" y="${y + 12}">${label}</text>`;
}

/** Each result as a share of its target. It has its own background, since an image cannot know its page's. */
export function chart(rows) {
  const bars = rows.filter(({ limit }) => limit > 0).map(bar);
  const height = (bars.length + 1) * LINE + 14;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">
<title>Each result as a share of its target; shorter is better</title>
<rect width="${WIDTH}" height="${height}" rx="6" fill="#f6f8fa"/>
<text x="${BARS_AT}" y="20">shorter is better</text>
<text x="${TARGET_AT}" y="20" text-anchor="middle">target</text>
${bars.join('\n')}
<path d="M${TARGET_AT} 26V${height - 8}" stroke="#1f2328" stroke-dasharray="3 3"/>
</svg>
`;
}

import { format, type Result } from './figure.js';

const COLOURS = ['#1a66d2', '#8a919c', '#d9903d'];
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [760, 130, 580, 78, 15, 16];
const TICKS_S = [0.001, 0.01, 0.1, 1, 10, 100];
const [SHORTEST_S, LONGEST_S] = [0.001, 240];

function xOf(seconds: number): number {
  const share = Math.log(Math.max(seconds, SHORTEST_S) / SHORTEST_S) / Math.log(LONGEST_S / SHORTEST_S);
  return Math.round(LEFT + share * (RIGHT - LEFT));
}

const text = (x: number, y: number, words: string, more = ''): string =>
  `<text x="${x}" y="${y}"${more && ` ${more}`}>${words}</text>`;

function bars({ title, figures }: Result, top: number): string[] {
  const whole = figures.find(({ label }) => label === 'Whole answers');
  const lags = figures.find(({ label }) => label === 'Last text, p95')?.values ?? [];
  return [
    text(LEFT - 10, top + (lags.length * BAR) / 2 + 4, title, 'text-anchor="end"'),
    ...lags.flatMap((lag, index) => {
      const [x, y] = [xOf(lag ?? LONGEST_S), top + index * BAR];
      const words = lag === null ? `${whole?.values[index]} of ${whole?.least} whole after 4 min` : format(lag, 's');
      return [
        `<rect x="${LEFT}" y="${y}" width="${Math.max(1, x - LEFT)}" height="${BAR - 2}" fill="${COLOURS[index]}"/>`,
        text(x + 6, y + BAR - 4, lag !== null && lag < 0.1 ? format(Math.round(lag * 1000), 'ms') : words),
      ];
    }),
  ];
}

/** How long the end of an answer takes to show, for each row and each program. */
export function chart(rows: Result[]): string {
  const subjects = rows[0]?.columns ?? [];
  const rowHeight = subjects.length * BAR + GAP;
  const bottom = TOP + rows.length * rowHeight - GAP / 2;
  const title = "From Arc's last text to the whole answer in Slack (p95, log scale)";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" width="${WIDTH}" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(16, 26, title, 'font-size="15" font-weight="bold"'),
    ...subjects.flatMap((subject, index) => [
      `<rect x="${LEFT + index * 100}" y="43" width="12" height="12" fill="${COLOURS[index]}"/>`,
      text(LEFT + index * 100 + 18, 53, subject),
    ]),
    ...TICKS_S.flatMap((tick) => [
      `<path d="M${xOf(tick)} ${TOP - GAP / 2}V${bottom}" stroke="#e4e7eb"/>`,
      text(xOf(tick), bottom + 17, tick < 1 ? `${tick * 1000} ms` : `${tick} s`, 'text-anchor="middle"'),
    ]),
    ...rows.flatMap((row, index) => bars(row, TOP + index * rowHeight)),
    '</svg>\n',
  ].join('\n');
}

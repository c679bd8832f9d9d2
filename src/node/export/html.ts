import { htmlEscape } from 'escape-goat';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Archive } from '../../core/archive/archive';
import { encodeSnapshot } from '../../core/snapshot/encode';
import { ELEMENT_IDS } from '../../core/snapshot/layout';
import { headingOf, overviewOf } from '../../core/snapshot/overview';
import type { TimeRange } from '../../shared/frame';
import { summaryOf } from './html-summary';

const MOST_BYTES = 2_000_000;

const readBundle = (name: string) => readFileSync(join(__dirname, 'snapshot', name), 'utf8');
const hashOf = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** One page that needs nothing else, and may load nothing else. */
export function htmlOf(archive: Archive, range: TimeRange): string {
  const overview = overviewOf(archive, range);
  const [script, style] = [readBundle('main.js'), readBundle('main.css')];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'font-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  // The summary comes before all that is large, since mail programs show only a page's start.
  const before = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="description" content="${htmlEscape(overview.report.verdict.headline)}">
<title>${htmlEscape(headingOf(overview))} · Stallwatch</title>
</head>
<body>
<main id="${ELEMENT_IDS.summary}">
${summaryOf(overview)}
</main>
<style>${style}</style>
<div id="${ELEMENT_IDS.root}"></div>
<script id="${ELEMENT_IDS.data}" type="application/gzip">`;
  const after = `</script>\n<script>${script}</script>\n</body>\n</html>\n`;
  const data = encodeSnapshot(archive, overview, {
    budget: Math.floor((MOST_BYTES - Buffer.byteLength(before + after)) / 4) * 3,
    compress: (pieces) => gzipSync(Buffer.concat(pieces)),
  });
  return before + Buffer.from(data).toString('base64') + after;
}

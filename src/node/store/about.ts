import type { Statements } from './statements';

/** What the `about` table may say of a whole file. docs/recordings.md describes each. */
type Name = 'title' | 'times' | 'notes' | 'reading_ms' | 'recorder' | 'sitting';

export function readAbout(sql: Statements): Partial<Record<Name, string>> {
  if (!sql.hasTable('about')) return {};
  const rows = sql.all<{ name: string; value: string }>('SELECT name, value FROM about');
  return Object.fromEntries(rows.map(({ name, value }) => [name, String(value)]));
}

export function readingMsOf(sql: Statements): number | undefined {
  const readingMs = Number(readAbout(sql).reading_ms);
  return readingMs > 0 && Number.isFinite(readingMs) ? readingMs : undefined;
}

/** An empty value takes the entry away. */
export function writeAbout(sql: Statements, name: Name, value: string): void {
  sql.run(`CREATE TABLE IF NOT EXISTS file.about
    (id INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL) STRICT`);
  sql.run('DELETE FROM about WHERE name = ?', name);
  if (value) sql.run('INSERT INTO about (name, value) VALUES (?, ?)', name, value);
}

import { join, sep } from 'node:path';

export const APP_SCHEME = 'app';
const APP_HOST = 'stallwatch';
export const PAGE_URL = `${APP_SCHEME}://${APP_HOST}/index.html`;

export function isAppUrl(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, host } = new URL(url);
  return protocol === `${APP_SCHEME}:` && host === APP_HOST;
}

/** The file that a URL names, or null unless it lies inside the bundle. Throws on bad escapes. */
export function bundledFile(bundleDir: string, url: string): string | null {
  if (!isAppUrl(url)) return null;
  const file = join(bundleDir, decodeURIComponent(new URL(url).pathname));
  return file.startsWith(bundleDir + sep) ? file : null;
}

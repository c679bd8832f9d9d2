import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundledFile, PAGE_URL } from './app-url';

const BUNDLE = resolve('/opt/app/renderer');

describe('bundledFile', () => {
  it('maps URLs into the bundle, decoding names and ignoring queries', () => {
    expect(bundledFile(BUNDLE, PAGE_URL)).toBe(join(BUNDLE, 'index.html'));
    expect(bundledFile(BUNDLE, 'app://stallwatch/a%20b.js?v=1#c')).toBe(join(BUNDLE, 'a b.js'));
  });

  it.each([
    'app://stallwatch/..%2fmain.cjs',
    'app://stallwatch/%2e%2e%2frenderer-other/main.js',
    'app://elsewhere/index.html',
    'app://stallwatch.elsewhere/index.html',
    'file://stallwatch/index.html',
    'not a URL',
  ])('has no file for %s', (url) => {
    expect(bundledFile(BUNDLE, url)).toBeNull();
  });
});

import { protocol, type ProtocolResponse } from 'electron';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { APP_SCHEME, bundledFile } from './app-url';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const MIME_TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
};

/** Must run before the app is ready. */
export function registerAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: APP_SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export function serveBundle(bundleDir: string): void {
  // Its successor, `protocol.handle`, loads Node's whole fetch stack ahead of the first paint.
  protocol.registerBufferProtocol(APP_SCHEME, ({ url }, reply) => {
    respond(bundleDir, url).then(reply, () => reply(emptyResponse(404)));
  });
}

function emptyResponse(statusCode: number): ProtocolResponse {
  return { statusCode, data: Buffer.alloc(0) };
}

async function respond(bundleDir: string, url: string): Promise<ProtocolResponse> {
  const file = bundledFile(bundleDir, url);
  if (!file) return emptyResponse(403);
  return {
    data: await readFile(file),
    mimeType: MIME_TYPES[extname(file)] ?? 'application/octet-stream',
    charset: 'utf-8',
    headers: {
      'Content-Security-Policy': CONTENT_SECURITY_POLICY,
      'X-Content-Type-Options': 'nosniff',
    },
  };
}

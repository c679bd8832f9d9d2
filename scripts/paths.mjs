import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = resolve(fileURLToPath(import.meta.url), '../..');
export const DIST = resolve(ROOT, process.env.STALLWATCH_DIST || 'dist');

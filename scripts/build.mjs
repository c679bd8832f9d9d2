import { build } from './bundles.mjs';
import { script } from './run.mjs';
import { ensureDependencies } from './setup/dependencies.mjs';

script(async () => {
  const names = process.argv.slice(2);
  ensureDependencies();
  await build(names.length > 0 ? names : undefined);
});

import { ensureDisplay } from '../../scripts/setup/display.mjs';

/** Playwright calls the function that this resolves to when the run ends. */
export default () => ensureDisplay();

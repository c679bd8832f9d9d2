import { ensureDisplay } from '../../scripts/setup/display.mjs';
import { makeHome } from './home';

/** Playwright calls the function that this resolves to when the run ends. */
export default async () => {
  // For whatever is started without a home of its own, which must not write the user's history.
  const home = makeHome();
  Object.assign(process.env, home.env);
  const stopDisplay = await ensureDisplay();
  return () => {
    stopDisplay();
    home.remove();
  };
};

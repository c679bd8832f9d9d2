import { app, type Session, type WebContents } from 'electron';

/** Must run before the app is ready. Stallwatch needs no network, so Chromium gets none. */
export function disableNetworking(): void {
  app.commandLine.appendSwitch('disable-background-networking');
  app.commandLine.appendSwitch('no-proxy-server');
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
}

export function lockDownSession(session: Session): void {
  session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.setPermissionCheckHandler(() => false);
  session.on('will-download', (event) => event.preventDefault());
  // With any language set, Chromium downloads its dictionary even while checking is off.
  session.setSpellCheckerLanguages([]);
  session.setSpellCheckerEnabled(false);
}

export function lockDownContents(contents: WebContents): void {
  contents.on('will-frame-navigate', (event) => {
    const isReload = event.isMainFrame && event.url === contents.getURL();
    if (!isReload) event.preventDefault();
  });
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
}

import { app, type Session, type WebContents } from 'electron';

/** Must run before the app is ready. Stallwatch needs no network, so Chromium gets none. */
export function disableNetworking(): void {
  app.commandLine.appendSwitch('disable-background-networking');
  app.commandLine.appendSwitch('no-proxy-server');
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
}

export function lockDownSession(session: Session): void {
  // The copy buttons need this one. It lets the page write plain text, and read nothing.
  const allowed = (permission: string) => permission === 'clipboard-sanitized-write';
  session.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(allowed(permission)),
  );
  session.setPermissionCheckHandler((_contents, permission) => allowed(permission));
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

// The launch baseline: one word in a window, given the same head starts as the app.
const { app, BrowserWindow, Menu, session } = require('electron');

app.disableHardwareAcceleration();
app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
Menu.setApplicationMenu(null);
app.whenReady().then(() => {
  session.defaultSession.setSpellCheckerLanguages([]);
  new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,Empty');
});

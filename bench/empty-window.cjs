// The launch baseline: one word in a window, drawn in software and with no menu to build.
const { app, BrowserWindow, Menu, session } = require('electron');

app.disableHardwareAcceleration();
app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
Menu.setApplicationMenu(null);
app.whenReady().then(() => {
  session.defaultSession.setSpellCheckerLanguages([]);
  new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,Empty');
});

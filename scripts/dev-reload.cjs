// `npm run dev` loads this into the main process, so that the app itself needs no such hook.
const { BrowserWindow } = require('electron');
const { watch } = require('node:fs');

watch(String(process.env.STALLWATCH_RELOAD_TRIGGER), () => {
  for (const window of BrowserWindow.getAllWindows()) window.webContents.reloadIgnoringCache();
});

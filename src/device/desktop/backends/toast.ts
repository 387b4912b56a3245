import {digest} from '../../../core/text.ts';
import {requireOutput, run} from '../../../system/run.ts';
import {powershell} from '../powershell.ts';
import type {BannerBackend} from '../backend.ts';

// Windows shows toasts only for an application that it knows, so they come under PowerShell's name.
const LOAD = String.raw`$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'`;

const SHOW = `${LOAD}
$xml = $manager::GetTemplateContent('ToastText02')
$lines = $xml.GetElementsByTagName('text')
[void]$lines.Item(0).AppendChild($xml.CreateTextNode($given.title))
[void]$lines.Item(1).AppendChild($xml.CreateTextNode($given.body))
$audio = $xml.CreateElement('audio')
$audio.SetAttribute('silent', 'true')
[void]$xml.DocumentElement.AppendChild($audio)
$toast = [Windows.UI.Notifications.ToastNotification]::new($xml)
$toast.Tag = $given.tag
$toast.Group = 'bellboard'
$manager::CreateToastNotifier($app).Show($toast)`;

const REMOVE = `${LOAD}\n$manager::History.Remove($given.tag, 'bellboard', $app)`;

/** A Windows toast. It is silent, as sound is a channel of its own. */
export const toast: BannerBackend = {
  name: 'a Windows toast',
  async check(env) {
    requireOutput(await powershell((program, args, options) => run(program, args, {...options, env}), LOAD));
  },
  async deliver({key, title, body}) {
    // Older releases allow a tag 16 characters.
    const tag = digest(key);
    requireOutput(await powershell(run, SHOW, {tag, title, body}));
    return {handle: {id: tag}};
  },
  async withdraw({id}) {
    requireOutput(await powershell(run, REMOVE, {tag: id}));
  },
};

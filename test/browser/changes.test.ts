import { test } from 'vitest';
import { openPage, visit } from './visit.js';

test("an Undo across two people's changes tells the second of them", async () => {
  const { url, press, sees, say, button, picture } = await visit();
  await press('Change the greeting');
  await press('Approve');
  await sees(/Changed during Editor’s turn.*Live: “Web preview” serves the draft/s);

  const member = await openPage(`${url}?as=member`);
  await member.press('A change with no card');
  await member.sees(/Changed during Member’s turn.*came with no approval/s);

  await press('Undo');
  await sees(/It discards all of these.*Editor in this thread.*Member in a thread.*Updated guardrail/s);
  await button('Restore').waitFor();
  await picture('undo');
  await press('Restore');
  await sees('Restored by Editor');
  await member.sees(
    /Discarded by Editor’s Undo.*Editor’s Undo in another thread restored.*discarded this thread’s work/s,
  );

  await say('/arc changes');
  await sees(/Recent changes.*Undo by Editor.*Member in a thread.*discarded by Editor’s Undo/s);
  await press('Diff');
  await sees('Back to the list');
});

test('outside production Arc’s own deployment is approved, and rolled back', async () => {
  const { press, sees } = await visit();
  await press('Release to the phone line');
  await press('Approve');
  await sees(/callers hear “Release 2” in place of “Release 1”/);
  await press('Roll back');
  await sees('from “Release 2” back to “Release 1”');
  await press('Roll back');
  await sees(/Rolled back by Editor.*serves “Release 1” again/s);
});

test('Evaluate finds the mistake that is in the version', async () => {
  const { press, say, sees } = await visit();
  await say('/arc release phone-line');
  await sees(/asks to release.*Not evaluated.*- Offer a replacement/s);
  await press('Evaluate');
  await sees(/4 of 5 evaluations passed on this version, 1 failed.*Order a replacement: passes on the live version/s);
});

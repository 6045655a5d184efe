/** How people ask for a stop in one language. Each field lists phrases, with commas between them. */
export interface Language {
  /** Orders that can mean nothing else. */
  stop: string;
  /** These may also answer a question of Arc's, so they count only while there is something to stop. */
  cancel: string;
  /** Everyday words too, here or in another language. They count only while Arc works, with nothing but `polite` and `wrong` beside them. */
  everyday: string;
  polite: string;
  /** What may stand beside an order without making it about anything but the bot's own work. */
  filler: string;
  /** Only as a clause of its own: "não, pare" is a stop, and "não pare" the opposite. */
  no: string;
  /** Reasons that are known without any punctuation before them. */
  wrong: string;
  /** "If they say goodbye, stop" describes the agent. */
  condition: string;
  /** "Stop, help and start" is a list. */
  and: string;
}

/** People mix these into any language. */
export const EVERYWHERE: Partial<Language> = { stop: 'stop', polite: 'ok, okay, please, pls, sorry, arc, @arc' };

/** The languages that Slack offers, and Arabic. Case, accents and punctuation do not matter. */
export const LANGUAGES: Record<string, Language> = {
  English: {
    stop: 'stop',
    cancel: 'cancel, abort',
    everyday: 'halt',
    polite: 'plz, thank, thanks, thx, you, oh, oops, whoa, hey, wait, hold, on, actually, now',
    filler: `just, can, could, no, never, mind, nevermind, it, that, this, all, everything, right, there, here, for,
      already, writing, talking, typing, answering, replying, responding, generating, working, thinking`,
    no: 'no, nope',
    wrong: `wrong, wrong app, wrong agent, wrong one, wrong thread, wrong channel, wrong tool, wrong project,
      wrong environment, wrong deployment, wrong version, wrong file, wrong thing, wrong message, my mistake`,
    condition: 'if, when, whenever, once, after, unless, until',
    and: 'and, or',
  },
  French: {
    stop: 'arrête, arrêtez, arrête-toi, arrêtez-vous, stoppe, stoppez',
    cancel: 'annule, annulez, annuler, arrêter, stopper, interromps, interrompez',
    everyday: 'arrêt, halte, assez, ça suffit',
    polite: 's’il te plaît, s’il vous plaît, stp, svp, merci, pardon, désolé, désolée, attends, attendez, oups, bon',
    filler: 'ça, tout, maintenant, tout de suite, là, peux-tu, tu peux, pouvez-vous, d’écrire, de répondre',
    no: 'non',
    wrong: `mauvaise app, mauvaise appli, mauvaise application, mauvais agent, pas la bonne app, pas la bonne appli,
      je me suis trompé, je me suis trompée`,
    condition: 'si, s’il, s’ils, quand, lorsque, après, dès que',
    and: 'et, ou',
  },
  German: {
    stop: 'stopp, stoppe, hör auf, hören Sie auf, hör bitte auf, hör sofort auf, hör damit auf, aufhören',
    cancel: 'abbrechen, brich ab, brich das ab, brich bitte ab, anhalten, halt an, stoppen',
    everyday: 'halt, Abbruch, genug, Schluss',
    polite: 'bitte, danke, Entschuldigung, warte, Moment, ups, mal, sofort, jetzt',
    filler: 'das, es, alles, damit, doch, kannst du, zu schreiben',
    no: 'nein, nee',
    wrong: 'falsch, falsche App, falsche Anwendung, falscher Agent, falscher Kanal, mein Fehler',
    condition: 'wenn, falls, sobald, nachdem, bis',
    and: 'und, oder',
  },
  Spanish: {
    stop: 'detente, deténgase, pare, detenete, párate, páralo, detenlo, deja de escribir, para de escribir',
    cancel: 'detén, detener, parar, cancela, cancelar, cancele, cancélalo, aborta, abortar',
    everyday: 'para, para todo, alto, basta',
    polite: 'por favor, porfa, porfavor, gracias, perdón, perdona, disculpa, espera, oye, vale, uy, ya',
    filler: 'eso, esto, todo, ahora, ahora mismo, ahorita, puedes',
    no: 'no',
    wrong: `app equivocada, aplicación equivocada, app incorrecta, aplicación incorrecta, agente equivocado,
      me equivoqué, me equivoqué de app, me he equivocado, me he equivocado de app`,
    condition: 'si, cuando, después, hasta que',
    and: 'y, o',
  },
  Portuguese: {
    stop: 'pare, parem, interrompa, pode parar, pare de escrever, para de escrever, para com isso',
    cancel: 'parar, cancela, cancelar, cancele, aborta, abortar, interromper',
    everyday: 'para, para tudo, chega, basta',
    polite: 'por favor, pfv, pf, obrigado, obrigada, valeu, desculpa, desculpe, espera, peraí, opa, já',
    filler: 'isso, isto, com isso, tudo, agora, aí, pode',
    no: 'não',
    wrong: 'app errado, app errada, aplicativo errado, aplicação errada, agente errado, errei, errei o app, me enganei',
    condition: 'se, quando, caso, depois, até que',
    and: 'e, ou',
  },
  Italian: {
    stop: 'fermati, fermatevi, si fermi, smettila, smetti, interrompi, ferma tutto',
    cancel: 'annulla, annullare, fermare, interrompere, fermarti',
    everyday: 'ferma, fermo, basta, basta così, alt',
    polite: 'per favore, per piacere, grazie, scusa, scusi, aspetta, ops, subito',
    filler: 'tutto, ora, adesso, qui, puoi, di scrivere',
    no: 'no',
    wrong: 'app sbagliata, applicazione sbagliata, agente sbagliato, ho sbagliato, ho sbagliato app',
    condition: 'se, quando, dopo, finché',
    and: 'e, o',
  },
  Japanese: {
    stop: '止めて, とめて, やめて, 止まって, とまって, 止まれ, 止めろ, やめろ, ストップ, 停止して, 中止して, 中断して',
    cancel: 'キャンセルして, 取り消して',
    everyday: '停止, 中止, 中断, キャンセル',
    polite: `ください, 下さい, お願い, お願いします, おねがい, すみません, すいません, ごめん, ごめんなさい, ありがとう,
      ちょっと, 待って, まって, 一旦, いったん, あ, あっ, で, です`,
    filler: 'して, くれ, よ, ね, もう, 今すぐ, すぐ, すぐに, それ, これ, 全部, 処理, 生成, を',
    no: 'いや, いいえ',
    wrong:
      '違う, 違います, アプリが違う, アプリが違います, 違うアプリ, 間違えた, 間違えました, アプリを間違えた, アプリを間違えました',
    condition: 'もし, たら, なら, 場合, とき, れば',
    and: 'または',
  },
  Korean: {
    stop: '멈춰, 멈추세요, 멈추십시오, 그만, 그만해, 그만하세요, 스톱, 스탑, 중지해, 중지하세요, 중단해, 중단하세요, 정지해',
    cancel: '취소해, 취소하세요',
    everyday: '중지, 중단, 정지, 취소',
    polite:
      '요, 줘, 주세요, 주십시오, 제발, 좀, 잠깐, 잠깐만, 잠시만, 죄송합니다, 미안, 감사합니다, 고마워, 부탁해, 부탁합니다',
    filler: '해, 지금, 당장, 이제, 그거, 이거, 다, 전부, 작업',
    no: '아니, 아니요, 아뇨',
    wrong: '잘못된 앱, 잘못된 앱이야, 잘못된 앱입니다, 앱이 틀렸어, 다른 앱이야, 잘못 보냈어, 실수',
    condition: '만약, 면, 경우, 때',
    and: '또는, 그리고',
  },
  'Chinese, Simplified and Traditional': {
    stop: '停止, 停下, 停下来, 停下來, 停一下, 住手, 别做了, 別做了, 别写了, 別寫了, 别说了, 別說了, 不要继续, 不要繼續',
    cancel: '中止, 终止, 終止',
    everyday: '停, 取消, 暂停, 暫停, 够了, 夠了',
    polite: '请, 請, 麻烦, 麻煩, 谢谢, 謝謝, 抱歉, 对不起, 對不起, 不好意思, 等等, 等一下, 先, 快, 吧, 啊',
    filler: '你, 马上, 馬上, 立即, 立刻, 现在, 現在, 全部, 这个, 這個, 生成, 回答',
    no: '不, 不对, 不對',
    wrong: '错了, 錯了, 搞错了, 搞錯了, 弄错了, 弄錯了, 应用错了, 應用錯了, 选错应用了, 選錯應用了, 選錯應用程式了',
    condition: '如果, 若, 当, 當, 时, 時, 后, 後',
    and: '和, 或, 与, 與, 及',
  },
  Arabic: {
    stop: 'توقف, توقفي, توقفوا, أوقف, أوقفي, أوقفه, قف, ستوب',
    cancel: 'إلغاء, ألغ, ألغي, إيقاف',
    everyday: 'وقف, كفى, كفاية, خلاص, بس',
    polite: 'من فضلك, لو سمحت, رجاء, أرجوك, الرجاء, شكرا, عفوا, آسف, انتظر, لحظة',
    filler: 'الآن, حالا, فورا, هذا, ذلك, كل شيء, عن الكتابة',
    no: 'لا',
    wrong: 'خطأ, تطبيق خاطئ, التطبيق خاطئ, التطبيق الخطأ, التطبيق غلط, أخطأت',
    condition: 'إذا, لو, عندما, حين, بعد',
    and: 'و, أو',
  },
};

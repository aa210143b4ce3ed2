# Lines that are not searched for. A line has an intent only if these phrases make up all of it, so that
# "Thanks, and when is it due?" is a question. Of several intents the first here wins. A reply may hold {documents}.
# The translations count once another language has been met, since in English documents Bonjour is a product.
more:
  phrases: [more, tell me more, say more, hear more, know more, go on, keep going, carry on, continue, and then, what else,
    anything else, something else, what next, what happened next, tell me about it, tell me about that]
  translations: [encore, la suite, continuez, mehr, weiter, más, sigue, continua, mais, ещё, еще, дальше, 继续, 更多, 続けて, もっと, 계속, المزيد]
overview:
  phrases: [what is this about, what's this about, what is it about, what is this all about, what are these about,
    what is this document about, what is this file about, what are these documents about, summarise, summarize, summary]
doubt:
  reply: I can be wrong, so please check the source.
  phrases: [are you sure, are you certain]
correction:
  reply: Sorry. Try asking in other words.
  phrases: [wrong, not right, not it, not what i asked, not what i meant]
documents:
  reply: I have {documents}.
  phrases: [what files do you have, which files do you have, what documents do you have, which documents do you have]
help:
  reply: I answer questions from {documents}, and show where each answer comes from.
  phrases: [help, who are you, what are you, what can you do, what can i ask, what can i ask you]
farewell:
  reply: Goodbye!
  phrases: [bye, goodbye, see you, good night, that's all, that is all]
  translations: [au revoir, tschüss, auf wiedersehen, adiós, tchau, arrivederci, пока, до свидания, 再见, さようなら, مع السلامة, להתראות]
thanks:
  reply: You're welcome.
  phrases: [thanks, thank you, thx, cheers, many thanks, that helps, that helped, helpful, useful]
  translations: [merci, merci beaucoup, danke, danke schön, vielen dank, gracias, muchas gracias, obrigado, obrigada, grazie, bedankt,
    dank je, dziękuję, kiitos, tack, teşekkürler, terima kasih, спасибо, дякую, 谢谢, 謝謝, ありがとう, ありがとうございます, 감사합니다, 고마워요, شكرا, תודה]
greeting:
  reply: Hello! Ask me about {documents}.
  phrases: [hi, hello, hey, hi there, hello there, good morning, good afternoon, good evening, how are you, how are you doing]
  translations: [bonjour, salut, hallo, guten tag, guten morgen, hola, buenos días, olá, ciao, buongiorno, hei, hej, cześć, merhaba, halo,
    привет, здравствуйте, 你好, 您好, こんにちは, 안녕하세요, مرحبا, السلام عليكم, שלום]
nod:
  reply: Ask me about {documents}.
  phrases: [ok, okay, "yes", "no", nope, no more, never mind, all right, alright, i see, got it, great, cool, nice, perfect, good, wow,
    oh, interesting, really, makes sense]
  translations: [oui, non, d'accord, ja, nein, sí, vale, да, нет, хорошо, 好的, はい, 네]
padding:
  phrases: [please, can you, could you, i'd like to, i want to, about that, about it, about this, a lot, so much, very much,
    very, a bit, for your help, for the help, for that, again, that's, that is, that was, this is, this, it, today, and]

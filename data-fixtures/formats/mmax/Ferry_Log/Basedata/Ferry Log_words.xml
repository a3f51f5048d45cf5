<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE words SYSTEM "words.dtd">
<words>
<word id="word_1">Mira</word>
<word id="word_2">sold</word>
<word id="word_3">her</word>
<word id="word_4">boat</word>
<word id="word_5">.</word>
<word id="word_6">Rain</word>
<word id="word_7">fell</word>
<word id="word_8">.</word>
<word id="word_9">It</word>
<word id="word_10">sank</word>
<word id="word_11">.</word>
</words>

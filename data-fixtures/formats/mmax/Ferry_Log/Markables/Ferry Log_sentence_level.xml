<?xml version="1.0" encoding="UTF-8"?>
<markables xmlns="www.eml.org/NameSpaces/sentence">
<markable id="markable_1" span="word_1..word_5" mmax_level="sentence" />
<markable id="markable_2" span="word_6..word_8" mmax_level="sentence" />
</markables>

<?xml version="1.0" encoding="UTF-8"?>
<markables xmlns="www.eml.org/NameSpaces/coref">
<markable id="markable_1" span="word_1..word_1" coref_class="set_4" mmax_level="coref" />
<markable id="markable_2" span="word_3..word_4" coref_class="set_0" mmax_level="coref" />
<markable id="markable_3" span="word_3" coref_class="set_4" mmax_level="coref" />
<markable id="markable_4" span="word_9..word_9" coref_class="set_0" mmax_level="coref" />
<markable id="markable_5" span="word_6..word_6" coref_class="empty" mmax_level="coref" />
</markables>

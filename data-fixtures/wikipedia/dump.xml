<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="14" case="first-letter">Category</namespace>
      <namespace key="710" case="first-letter">TimedText</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Jane Doe</title>
    <ns>0</ns>
    <revision>
      <text xml:space="preserve">'''Jane Doe''' wrote in [[St. Anne's-on-Sea|St. Anne's]] about [[John Doe|Doe]], her [[brother]].
&lt;!-- [[Category:Spies]] --&gt;
[[Category:French novelists|Doe, Jane]]
[[Category:19th-century novelists]]
[[Category:People from Paris]]
[[Category:1812 births]]</text>
    </revision>
  </page>
  <page>
    <title>John Doe</title>
    <ns>0</ns>
    <revision>
      <text xml:space="preserve">'''John Doe''' painted [[Jane Doe|Doe]] twice. [[jane_Doe#Life|Doe]] sat in [[Lost Hall]].
[[File:Doe.png|thumb|[[Jane Doe|Doe]] at [[Lost Hall]]]] See [[TimedText:Doe|the text]] and [[TimedText:Doe|the text]].
[[Category:Painters]]</text>
    </revision>
  </page>
  <page>
    <title>St. Anne's-on-Sea</title>
    <ns>0</ns>
    <revision>
      <text xml:space="preserve">A town, and home to [[John Doe|Doe]].
[[Category:Cities in Ohio]]</text>
    </revision>
  </page>
  <page>
    <title>J. Doe</title>
    <ns>0</ns>
    <redirect title="Jane Doe" />
    <revision>
      <text xml:space="preserve">#REDIRECT [[Jane Doe#Life]] [[Category:Pen names]]</text>
    </revision>
  </page>
  <page>
    <title>Miss Doe</title>
    <ns>0</ns>
    <redirect title="J. Doe" />
    <revision>
      <text xml:space="preserve">#REDIRECT [[J. Doe]]</text>
    </revision>
  </page>
  <page>
    <title>Ping</title>
    <ns>0</ns>
    <redirect title="Pong" />
    <revision>
      <text xml:space="preserve">#REDIRECT [[Pong]]</text>
    </revision>
  </page>
  <page>
    <title>Pong</title>
    <ns>0</ns>
    <redirect title="Ping" />
    <revision>
      <text xml:space="preserve">#REDIRECT [[Ping]]</text>
    </revision>
  </page>
  <page>
    <title>Does</title>
    <ns>0</ns>
    <revision>
      <text xml:space="preserve">Does may mean [[Jane Doe]] or [[John Doe]].
{{disambiguation}}</text>
    </revision>
  </page>
  <page>
    <title>Category:Painters</title>
    <ns>14</ns>
    <revision>
      <text xml:space="preserve">[[John Doe|Doe]] [[John Doe|Doe]]
[[Category:Artists]]</text>
    </revision>
  </page>
</mediawiki>

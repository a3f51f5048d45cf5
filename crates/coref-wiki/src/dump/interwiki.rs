//! Which prefixes lead to another wiki? A dump does not list them.

use super::lists;

/// Those that English Wikipedia has for itself.
const OWN: &str = "en w";

/// Sister projects, long and short.
const SISTERS: &str = "wiktionary wikt commons c wikisource s wikiquote q wikibooks b wikinews n
    wikispecies species wikiversity v wikivoyage voy wikidata d meta m mw";

/// The language codes of the other Wikipedias.
const LANGUAGES: &str = "
    aa ab ace ady af ak als alt am ami an ang ann anp ar arc ary arz as ast atj av avk awa ay az azb
    ba ban bar bat-smg bbc bcl bdr be be-tarask be-x-old bew bg bh bi bjn blk bm bn bo bol bpy br bs
    btm bug bxr ca cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh cs csb cu cv cy da dag de dga din
    diq dsb dtp dty dv dz ee el eml eo es et eu ext fa fat ff fi fiu-vro fj fo fon fr frp frr fur fy
    ga gag gan gcr gd gl glk gn gom gor got gpe gsw gu guc gur guw gv ha hak haw he hi hif ho hr hsb
    ht hu hy hyw hz ia iba id ie ig igl ii ik ilo inh io is isv it iu ja jam jbo jv ka kaa kab kai
    kaj kbd kbp kcg kg kge ki kj kk kl km kn knc ko koi kr krc ks ksh ku kus kv kw ky la lad lb lbe
    lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh mad mag mai map-bms mdf mg mh mhr mi min mk ml
    mn mni mnw mos mr mrj ms mt mus mwl my myv mzn na nah nan nap nb nds nds-nl ne new ng nia nl nn
    no nov nqo nr nrm nso nup nv ny oc olo om or os pa pag pam pap pcd pcm pdc pfl pi pih pl pms pnb
    pnt ppl ps pt pwn qu rki rm rmy rn ro roa-rup roa-tara rsk ru rue rup rw sa sah sat sc scn sco
    sd se sg sgs sh shi shn si simple sk skr sl sm smn sn so sq sr srn ss st stq su sv sw syl szl
    szy ta tay tcy tdd te ten tet tg th ti tig tk tl tly tn to tok tpi tr trv ts tt tum tw ty tyv
    udm ug uk ur uz ve vec vep vi vls vo vro wa war wo wuu xal xh xmf yi yo yue za zea zgh zh
    zh-classical zh-min-nan zh-yue zu";

pub(super) fn is_own(prefix: &str) -> bool {
    lists(OWN, &prefix.to_ascii_lowercase())
}

/// MediaWiki ignores a prefix's letter case. One that we don't know counts only in lower case, as
/// in `doi:10.1/x`, since a title would be written with its capital.
pub(super) fn is_foreign(prefix: &str) -> bool {
    let lower = prefix.to_ascii_lowercase();
    prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        || lists(SISTERS, &lower)
        || lists(LANGUAGES, &lower)
}

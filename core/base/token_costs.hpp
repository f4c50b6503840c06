#pragma once

// What the token estimate charges. The figures were fitted together, to lie just above the larger
// of the counts of o200k_base and cl100k_base on prose in many languages, code, JSON, logs and
// random strings. None means much alone; `./dev bench tokens` shows the effect of a change.

#include <array>
#include <cstdint>
#include <string_view>

namespace memactor::detail::token_costs {

/// Costs are in hundredths of a token, so that their sum is exact.
inline constexpr unsigned one_token = 100;

/// The kinds of character. `other` is the control characters and everything beyond ASCII.
enum kind : std::uint8_t {
  lower,
  upper,
  digit,
  space,
  newline,
  tab,
  quote,
  stop,
  joiner,
  opening,
  closing,
  sign,
  other
};
inline constexpr std::size_t kinds = other + 1;

/// `a` to `z` in either case are 1 to 26, and 0 is the edge of a word.
inline constexpr std::size_t letters = 27;

/// Both tokenizers cut numbers into groups of this many digits.
inline constexpr unsigned digits_per_token = 3;

/// Few words are longer than this, so what follows is priced as random letters.
inline constexpr unsigned longest_word = 13;
inline constexpr unsigned excess_letter = 62;

/// For three letters in a row that are not among `common_triples`.
inline constexpr unsigned rare_triple = 43;

/// For a blank or a mark that repeats the one before it, by kind.
inline constexpr std::array<std::uint8_t, kinds> repeats{0,  0, 0,  8,  7, 20, 50,
                                                         80, 8, 25, 25, 7, 0};

/// Only these come in long runs that are one token. Any other repeat costs at least `doubled`.
inline constexpr std::string_view fillers = " \t\n-=*#/_";
inline constexpr std::uint8_t doubled = 50;

/// The unit of `pairs`, in hundredths.
inline constexpr unsigned pair_unit = 10;

// clang-format off

/// For any other character, by the kind before it (row) and its own (column).
inline constexpr std::array<std::array<std::uint8_t, kinds>, kinds> steps{{
    {   0, 115,   0,  90, 105,  93, 106,  90,  76,  70, 138,  72,  40}, // lower
    {   5,   7,   0,  90,  90,  78,  65, 120,  40, 133,  72, 121,   0}, // upper
    {  90,  90,   0, 144, 143, 150,  90, 123,  90,  90, 110,  90,   0}, // digit
    {   0,   0,  21,  20,  50,  20,  32,  16,  51,  18,   0,   1,   0}, // space
    { 105,  90,   0, 150,  90, 127,  99,  90,  90,  90,  90, 126,   0}, // newline
    {   4, 114,   0,  28,  32,  90, 150,  83,  91, 147, 124,  81,   0}, // tab
    {  54, 103,   0, 143,  51,  85,  31,  16,  70, 108,  57,  22,  28}, // quote
    {  10,  28,   0,  90,   2, 124,  18,  56,  12,  13,  28,  87,   0}, // stop
    {  47,  68,   0,  90,   0,  82,  32,  28,  26,  50, 103,  10,   0}, // joiner
    {  15,  64,   0,  90,   2,  91,  10,  89,  47,  39,  10,  18,   0}, // opening
    { 109,  42,   0, 102,   0,  94,  12,  10,  57,  17, 105,  80,  34}, // closing
    {  64,  61,   0, 108,  31, 125,  72, 116,  72,  83,  86, 116,   0}, // sign
    {  14,  87,   0,   9,  37,  90, 110,  51, 137, 121,  34, 121,   0}, // other
}};

/// For a letter (row) and what follows it (column). It is high where a token tends to end.
inline constexpr std::array<std::array<std::uint8_t, letters>, letters> pairs{{
//    _  a  b  c  d  e  f  g  h  i  j  k  l  m  n  o  p  q  r  s  t  u  v  w  x  y  z
    { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, // _
    { 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 1, 0, 0, 1, 1, 3, 0, 0, 0}, // a
    { 0, 0, 2, 0, 0, 0, 1, 0, 5, 0, 3, 0, 0, 0, 7, 0, 0, 1, 5, 0, 0, 0, 0, 2, 0, 2, 0}, // b
    { 0, 1, 0, 3, 4, 0, 0, 0, 0, 0, 4, 1, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 7, 0, 1, 0, 0}, // c
    { 0, 0, 0, 0, 0, 2, 0, 0,10, 2, 0, 0, 0, 0, 0, 0, 4, 1, 4, 2, 3, 0, 2, 0, 2, 4, 0}, // d
    { 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 6, 5, 2, 0, 0, 0, 3, 0, 0, 0, 2, 7, 0, 1, 0, 0, 5}, // e
    { 0, 2, 0, 3, 4, 0, 0,12, 2, 0, 1, 4, 3, 0, 0, 0, 2, 2, 1, 4, 1, 0, 1, 0, 0, 2, 0}, // f
    { 0, 1, 0, 0, 0, 2, 2, 0, 1, 3, 3, 1, 0, 0, 5, 0, 2, 0, 0, 1, 0, 0, 1, 3, 5, 0, 0}, // g
    { 0, 0, 0, 8, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 3, 3, 0, 2, 0, 1}, // h
    { 4, 2, 1, 0, 0, 0, 0, 0, 0, 5, 2, 4, 0, 0, 0, 0, 1, 0, 1, 0, 0,14, 0, 6, 4, 1, 0}, // i
    { 2, 1, 0, 0, 2, 0, 2, 0, 0, 0, 0, 1, 1, 0, 6, 0, 0, 0, 0, 4, 0, 0, 1, 0, 1, 0, 4}, // j
    { 0, 0, 0, 9, 3, 1, 0, 0, 0, 0, 4, 8, 2, 0, 0, 3, 0, 0, 1, 3, 5, 4, 2, 0, 1, 0, 1}, // k
    { 0, 4, 1, 0, 0, 1, 0, 5, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 7, 0, 0, 3}, // l
    { 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 5, 0, 0, 0, 1, 0, 0, 3, 0, 0, 0, 2, 5, 0, 0, 0, 1}, // m
    { 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 3, 1, 4, 0, 0, 0, 2, 0, 1, 0, 0, 0}, // n
    { 1, 0, 0, 0, 0, 4, 0, 1, 0, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 3, 1, 0, 1, 0, 2, 0, 0}, // o
    { 0, 1, 0, 0, 0, 0, 1, 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 1, 0, 1}, // p
    { 2, 1, 1, 0, 1, 3, 1, 0, 1, 0, 1, 0, 0, 3, 4, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 2}, // q
    { 0, 0, 6, 0, 0, 0, 0, 1, 0, 1, 2, 0, 0, 6, 2, 0, 0, 0, 1, 0, 0, 2, 2, 2, 0, 0, 0}, // r
    { 0, 4, 4, 3, 0, 0, 2, 0, 0, 0, 4, 1, 0, 0, 2, 0, 1, 2, 0, 0, 0, 0, 5, 0, 1, 0, 0}, // s
    { 0, 3, 0, 3, 5, 1, 0, 8, 0, 2, 1, 0, 1, 2, 0, 0, 2, 0, 0, 2, 3, 0, 6, 1, 0, 0,11}, // t
    { 1, 3, 3, 0, 4, 0, 0, 1, 0, 0, 7, 4, 1, 1, 1, 9, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0, 1}, // u
    { 0, 3, 2, 0, 0, 2, 7, 1, 2, 1, 0, 0, 2, 0, 0, 2, 0, 0, 3, 0, 2, 1, 0, 0, 3, 0, 1}, // v
    { 0, 0, 0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 0, 0, 1}, // w
    { 1, 0, 0, 0, 3, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 0, 1, 0, 5, 0}, // x
    { 0, 0, 0, 0, 3, 0, 1, 2, 0, 0, 0, 4, 0, 0, 0, 0, 1, 1, 8, 0, 3, 0, 2, 3, 0, 1, 0}, // y
    { 0, 0, 0, 3, 0, 0, 3, 0, 0, 7, 2, 0, 3, 2, 0, 2, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 1}, // z
}};

// clang-format on

/// The runs of three letters that mark English and code, whose words are mostly one token each.
/// `_` is the edge of a word.
inline constexpr std::string_view common_triples =
    "_a_ _ab _ac _ad _af _ag _ah _ai _al _am _an _ap _ar _as _at _au _av _aw _b_ _ba _be _bg _bi "
    "_bl _bo _bp _br _bu _by _c_ _ca _cd _ce _ch _ci _cl _cm _co _cp _cr _cs _ct _cu _cy _d_ _da "
    "_de _di _do _dr _dt _du _e_ _ea _ec _ed _ef _el _em _en _eq _er _es _et _ev _ew _ex _f_ _fa "
    "_fd _fe _ff _fg _fi _fl _fn _fo _fr _fs _fu _g_ _ga _ge _gi _gl _gn _go _gr _gu _h_ _ha _he "
    "_hi _ho _hp _hr _ht _hu _i_ _ia _id _if _ig _im _in _io _ip _is _it _jf _jo _js _ju _k_ _ke "
    "_ki _kn _la _le _lg _li _ll _lo _m_ _ma _mc _md _me _mi _mo _mp _ms _mu _my _n_ _na _ne _nf "
    "_ni _nl _no _np _nu _ob _of _ok _on _op _or _os _ot _ou _ov _ow _p_ _pa _pc _pe _ph _pi _pk "
    "_pl _pm _po _pp _pr _pt _pu _py _q_ _qu _r_ _ra _re _ri _ro _rt _ru _s_ _sa _sc _se _sf _sh "
    "_si _sl _sm _sn _so _sp _sq _sr _ss _st _su _sw _sy _t_ _ta _tc _te _th _ti _to _tp _tr _ts "
    "_tu _tw _tx _ty _u_ _ui _un _up _ur _us _ut _v_ _va _ve _vi _vo _vu _w_ _wa _wc _we _wh _wi "
    "_wo _wr _ww _x_ _xm _xx _ye _yo _z_ aba abe abi abl abo abs acc ace ach ack acr acs act ad_ "
    "ada add ade adi adm adv ady afe aff aft ag_ age agg agi ago agr ags ah_ ail ain air ais ait "
    "ake aki al_ ala ale ali alk all alp alr als alt alu alw aly am_ ama ame ami amo amp ams an_ "
    "ana anc and ang ani ank ann ano ans ant any ap_ apa ape aph api app aps apt ar_ ara arb arc "
    "ard are arg ari ark arm arn aro arp arr ars art ary as_ ase ash asi ask aso ass ast asy at_ "
    "ata atc ate atf ath ati atl ato ats att atu aud aul aur aus aut ava ave avi avo aw_ awa awe "
    "ax_ ay_ aym ays azi bac bag bal bas be_ bea bec bee bef bei bel ben ber bes bet bg_ bia big "
    "bil bin bit bje ble bli blo blu bod bol boo bor bos bot bou bra bre bri bro bso buf bug bui "
    "bus but by_ byt cab cac cal can cap car cas cat cau cbo cce cco ccu ce_ ced cee cei cel cen "
    "cep cer ces ch_ cha che chi cho cia cie cif cin cis cit ck_ cka cke ckg cki ckl cks cla cle "
    "cli clo clu cmd co_ cod col com con coo cop cor cos cou cov cp_ cre cri cro crt cry cs_ css "
    "ct_ cte cti ctl cto cts ctu cul cum cur cus cut cy_ cya dai dan dar dat day dd_ dde ddi ddr "
    "de_ dea deb dec ded def dej del den dep der des det dev dex dge dia dic did dif dim din dio "
    "dir dis dit div dle dli dmi dn_ do_ dob doc doe doi dom don dou dow dr_ dre dri ds_ dt_ dth "
    "duc dul dur dy_ ea_ eac ead eah eak eal eam ean ear eas eat eb_ ebi ebu ec_ eca ece ech eci "
    "eck eco ect ecu ed_ ede edg edi eds edu ee_ eed eei eek eel een eep eer eet ef_ efa efe eff "
    "efi efo efu eg_ ega egi egr eig ein eir eiv eja el_ ela eld ele elf eli ell elo elp els ely "
    "em_ ema emb eme emi emo emp ems en_ ena enc end ene eng eni ens ent enu env eof eop eou ep_ "
    "epa epe epl epo epr eps ept eq_ equ er_ era erc ere erf erg eri erm ern ero err ers ert erv "
    "erw ery es_ esc ese esi esl eso esp ess est esu et_ eta etc ete eth eti etr ets ett etu etw "
    "ev_ eve evi ew_ ewa ewr ex_ exa exc exe exi exp ext ey_ eys eyw fac fai fal fam far fas fau "
    "fd_ fde fe_ fea fec fee fer fet ff_ ffe fff ffi ffs fg_ fic fie fig fil fin fir fit fix fk_ "
    "fla fli flo fn_ fnd fo_ foc fol fon foo for fou fra fre fri fro fs_ fse ft_ fte ftw ful fun "
    "fur fut fw_ fy_ gag gai gat ge_ ged gem gen ger ges get gga gge gh_ ght gif gin gis git giv "
    "gla gle glo gme gn_ gna gne gno gnu go_ goa goi goo got gra gre gro gs_ gth gua gui gum gur "
    "guy gy_ ha_ had hal han hap har has hat hav he_ hea hec hed hei hel hem hen her hes hey hic "
    "hid hig hil hin hip his hit hn_ ho_ hod hol hom hon hoo hop hor hos hot hou how hpp hre hro "
    "hs_ ht_ htm hts htt hub hum hus hy_ ia_ iab iah ial ian ias iat ib_ ibe ibi ibl ibr ibu ic_ "
    "ica ice ich ici ick ics ict icu icy id_ ida ide idn ids idt ie_ ied ief iel ien ier ies iev "
    "iew if_ ifd ife iff ifi ifn ift ify ig_ igh igi ign igu ike il_ ila ild ile ili ill ils ilt "
    "ilv ily im_ ima ime imi imm imp in_ ina inc ind ine inf ing ini ink inl inp ins int inu inv "
    "io_ ioc ion ior iou ip_ ipc ipl ips ipt ipv ir_ ire iri irm iro irs irt is_ isa isc ise ish "
    "isi isk isl iso isp iss ist it_ ita itc ite ith iti itl ito its itt itu ity iv_ iva ive ivi "
    "ix_ ixe iza ize jec jfk joh joi jon joy js_ jso jus kag kdo ke_ ked kee ken ker kes ket key "
    "kg_ kgr kid kie kin kno ks_ ksp kud kup lab lac lad lag lai lan lar las lat lax lay lco ld_ "
    "le_ lea lec led lem len ler les let lev lex lf_ li_ lia lib lic lid lie lif lig lik lim lin "
    "lis lit liv liz lk_ ll_ lla lle lli llo lls lly lns loa lob loc log lon loo lop lor los lot "
    "lov low lp_ lph lps lre ls_ lse lso lt_ lte lth lti lud lue lus lve lwa ly_ ma_ mac mad mag "
    "mai mak mal man map mar mas mat max may maz mbe mbi mcl mco md_ mdi me_ mea med mel mem men "
    "meo mer mes met mic mig mil min mis mit miz ml_ mln mma mme mmo mmu mod mom mon mor mos mot "
    "mou mov moz mp_ mpa mpi mpl mpo mpr mpt mpu ms_ msg muc mul mun mus mut my_ nab nag nal nam "
    "nan nap nar nat nc_ nca nce nch nci ncl nco ncr nct ncy nd_ nda nde ndi ndl ndo nds ne_ nec "
    "ned nee nei nel nen ner nes net new nex ney nf_ nfi nfl nfo nfr ng_ nge ngi ngl ngn ngr ngs "
    "ngt ngu nic nie nif nil nin nis nit nix niz njs nk_ nki nks nla nli nlo nly nme nne nni nno "
    "no_ nod nom non nor not now npm npu ns_ nse nsf nsi nsl nso nsp nst nsu nt_ nta ntc nte nth "
    "nti ntl nto ntr nts nu_ nue nul num nux nv_ nva nve nvo ny_ nyt oad oal ob_ oba obj obl oc_ "
    "oca ocb oce oci ock oct ocu od_ ode odi odu ody oes of_ off ofi oft og_ oge ogg ogi ogr ohn "
    "oic oid oin oje ok_ oke oki oks ol_ old ole oli oll olo ols olu olv om_ oma ome omi omm omp "
    "omy on_ ona onc ond one onf ong onl onm onn ono ons ont onv oo_ ood ook ool oos oot op_ ope "
    "oph opl opt opy or_ ora orc ord ore orf org ori ork orm orr ors ort orw ory os_ ose osi oss "
    "ost ot_ ota ote oth oti oto ots ou_ oub oud oug oul oun oup our ous out ove ovi ow_ owe owi "
    "own ows oy_ pab pac pad pag pai pan par pas pat pay pc_ pda pe_ pea pec ped pen peo per pes "
    "pgr pha phi pho phy pi_ pic pin pir pkg pl_ pla ple pli plo plu ply pm_ pmc pme png poi pol "
    "pon por pos pot pow pp_ ppe ppi ppl ppo ppr ppy pre pri pro ps_ pt_ pte pti pto ptr pts pty "
    "pub pur pus put pv_ py_ pyr qua que qui ra_ rac rad rag rai ral ram ran rap rar rat rav raw "
    "ray rc_ rce rch rd_ rda rde rdi rds re_ rea rec red ree ref reg rel rem ren rep req res ret "
    "rev rew rf_ rfa rfe rfo rg_ rga rge rgs rgu rgy ria rib ric rid rie rif rig rin rio rip ris "
    "rit riv rk_ rkd rke rki rks rl_ rly rm_ rma rmi rms rn_ rna rne rni rns roa rob roc rod rof "
    "rog roj rol rom ron roo rop ror ros rot rou rov row rp_ rpo rr_ rra rre rri rro rs_ rse rsh "
    "rsi rso rst rt_ rta rte rth rti rtm rts rtu ruc rue rul run rus rva rve rvi rwa ry_ ryp ryt "
    "sab saf sag sam san sat sav sc_ sca sch sco scr sd_ se_ sea sec sed see sel sen seq ser ses "
    "set sev sfe sfo sfu sg_ sh_ sha she shi sho sib sic sid sig sil sim sin sio sis sit siv siz "
    "sk_ ski sks sla sli sm_ sma sn_ sna so_ soc sof sol som son sop sor sou sp_ spa spe spi spl "
    "spo sql src ss_ ssa sse ssf ssi sso ssu ssw st_ sta std ste sti stl sto str sts stu sty sua "
    "sub suc sue sul sum sup sur swa swi swo sx_ sy_ sym syn sys ta_ tab tac tad tag tai tak tal "
    "tan tap tar tas tat tau tax tay tc_ tch tco tcp td_ te_ tea tec ted teg tel tem ten tep ter "
    "tes tex tf_ tfo th_ tha the thi tho thr thu tia tic tie tif til tim tin tio tip tis tit tiv "
    "tl_ tle tli tly tm_ tml tne to_ toc tog tok tom ton too top tor tot tou tp_ tpa tps tpu tr_ "
    "tra tre tri tro tru try ts_ tte tti ttl ttp ttr tua tud tui tun tup tur tus tw_ twa twe two "
    "tx_ ty_ tyl typ uag ual uat ub_ ubl ubs ucc uce uch uck uct ude udi ue_ uen uer ues uff ug_ "
    "ugg ugh ui_ uic uid uil uin uir uit ul_ ula uld ule ull ult um_ umb ume umm un_ unc und unf "
    "uni unk unn uns unt up_ upd upg upl upp ups ur_ ura urc urd ure uri url urn urp urr urs urt "
    "us_ usa use ush usi ust ut_ ute utf uth uti uto utp utu ux_ uy_ vai val var vat ve_ ved vel "
    "ven ver ves vib vic vid vie vin vio vir vis voi vs_ vu_ wai wal wan war was way we_ web wed "
    "wee wel wer wes wev wha whe whi who why wid wil win wis wit wn_ wo_ wor wou wow wr_ wra wri "
    "ws_ ww_ www xac xam xce xci xec xed xis xit xml xpe xpl xpo xpr xt_ xte xtr xx_ yea yes yin "
    "yle ymb yme ync ynt yon you ype ypt yri ys_ ysc ysi yst yte yth ywo zat ze_ zed zil zin ";

struct block {
  char32_t first;
  std::uint16_t cost;
};

/// For each character of the kind `other`. A block without a name costs a token for each byte,
/// which is the most that it can.
inline constexpr auto blocks = std::to_array<block>({
    {0x0000, 100},                                  // control characters
    {0x0080, 200},                                  // more control characters
    {0x00A0, 120},                                  // Latin-1 signs
    {0x00C0, 200},                                  // Latin-1 capitals
    {0x00DF, 153},                                  // Latin-1 small letters
    {0x0100, 147},                                  // Latin Extended-A
    {0x0180, 200},                                  // rarer Latin, phonetics, accents
    {0x0370, 200},                                  // Greek capitals
    {0x03AC, 108},                                  // Greek
    {0x03D0, 200},                                  // rarer Greek and Cyrillic
    {0x0410, 102},                                  // Russian capitals
    {0x0430, 60},                                   // Russian
    {0x044A, 79},                                   // the last six Russian letters
    {0x0450, 227},                                  // other Slavic letters
    {0x0460, 328},                                  // other Cyrillic
    {0x0500, 215},                                  // Armenian, Hebrew points
    {0x05D0, 123},                                  // Hebrew
    {0x05EB, 200},                                  // Yiddish, Arabic signs
    {0x0621, 89},                                   // Arabic
    {0x0653, 232},                                  // Persian, Urdu and others
    {0x0700, 200},                                  // Syriac, Thaana
    {0x0800, 300},  {0x0900, 127},                  // Devanagari
    {0x0980, 161},                                  // Bengali
    {0x0A00, 205},                                  // Gurmukhi, Gujarati
    {0x0B00, 300},                                  // Oriya
    {0x0B80, 160},                                  // Tamil
    {0x0C00, 205},                                  // Telugu, Kannada
    {0x0D00, 186},                                  // Malayalam
    {0x0D80, 220},                                  // Sinhala
    {0x0E00, 102},                                  // Thai
    {0x0E80, 215},                                  // Lao, Tibetan, Myanmar, Georgian
    {0x1100, 300},  {0x1780, 200},                  // Khmer
    {0x1800, 300},  {0x1EA0, 40},                   // Vietnamese
    {0x1F00, 300},  {0x2000, 200},                  // spaces and joiners
    {0x2013, 110},                                  // dashes, quotes, bullets
    {0x2027, 200},                                  // rarer punctuation, currencies
    {0x20C0, 260},                                  // arrows, mathematics
    {0x2500, 100},                                  // straight lines of boxes
    {0x2503, 200},                                  // boxes and shapes
    {0x2600, 270},                                  // symbols
    {0x2800, 300},  {0x3000, 110},                  // CJK punctuation
    {0x3040, 91},                                   // kana
    {0x3100, 300},  {0x4E00, 168},                  // Han
    {0xA000, 300},  {0xAC00, 145},                  // Hangul
    {0xD7B0, 300},  {0xFE00, 200},                  // variation selectors
    {0xFE10, 300},  {0xFF00, 120},                  // full-width punctuation and digits
    {0xFF21, 200},                                  // other full and half widths
    {0xFFA0, 300},  {0x10000, 400}, {0x1F000, 300}, // emoji
    {0x1FC00, 400},
});

} // namespace memactor::detail::token_costs

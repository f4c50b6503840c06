#include "core/search/word_lists.hpp"

#include <algorithm>
#include <map>

namespace memactor::detail {

std::vector<std::string_view> split_words(std::string_view list, char separator) {
  std::vector<std::string_view> words;
  while (!list.empty()) {
    words.push_back(list.substr(0, list.find(separator)));
    list.remove_prefix(std::min(list.size(), words.back().size() + 1));
  }
  return words;
}

std::string_view conversing_words() {
  return "talk speak say tell discuss discussion chat conversation session mention bring come go "
         "cover touch happen occur work get give show list remind remember recall recap summary "
         "summarise summarize overview rundown review catch topic subject theme point highlight "
         "news thing stuff everything anything something main key please quick brief us back "
         "around since day week month time";
}

std::string_view english_base_form(std::string_view word) {
  static const auto bases = [] {
    // Forms that are as often another word, such as left, rose and bit, are not here.
    constexpr std::string_view list =
        "become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought "
        "catch:caught "
        "child:children choose:chose,chosen come:came draw:drew,drawn drink:drank "
        "drive:drove,driven eat:ate,eaten "
        "fall:fell,fallen feel:felt fight:fought find:found fly:flew,flown foot:feet "
        "forget:forgot,forgotten "
        "get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard "
        "hide:hid,hidden hold:held "
        "keep:kept know:knew,known lead:led learn:learnt lose:lost make:made man:men mean:meant "
        "meet:met mouse:mice "
        "pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent shoot:shot "
        "sing:sang,sung "
        "sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen "
        "swim:swam take:took,taken "
        "teach:taught tell:told think:thought throw:threw,thrown tooth:teeth understand:understood "
        "wake:woke "
        "wear:wore,worn wife:wives win:won woman:women write:wrote,written";
    std::map<std::string_view, std::string_view> by_form;
    for (const auto family : split_words(list)) {
      for (auto at = family.find(':'); at != std::string_view::npos;
           at = family.find(',', at + 1)) {
        by_form[family.substr(at + 1, family.find(',', at + 1) - at - 1)] =
            family.substr(0, family.find(':'));
      }
    }
    return by_form;
  }();
  const auto found = bases.find(word);
  return found == bases.end() ? word : found->second;
}

std::vector<std::string_view> stop_words(std::string_view language) {
  static const std::map<std::string_view, std::string_view> lists{
      {"english",
       "a an the this that these those some any each such i me my mine myself we us our ours you "
       "your "
       "yours yourself he him his himself she her hers herself it its itself they them their "
       "theirs "
       "themselves what which who whom whose when where why how am is are was were be been being "
       "have "
       "has had having do does did doing would should could can will might shall and but or nor if "
       "because as so than then while of at by for with about to from in into on onto up out off "
       "over "
       "there here too very just also not no i'm i've i'll i'd you're you've you'll you'd he's "
       "she's "
       "it's we're we've we'll they're they've that's what's who's where's how's there's let's "
       "isn't "
       "aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't can't "
       "couldn't "
       "shouldn't"},
      {"german", "der die das den dem des ein eine einen einem einer eines ich du er sie es wir "
                 "ihr mich dich "
                 "sich mir dir ihm ihn uns euch mein meine dein deine sein seine ihre was wer wen "
                 "wem wann wo "
                 "warum wie welche welcher welches bin bist ist sind war waren habe hast hat haben "
                 "hatte wird "
                 "werden wurde und oder aber wenn weil dass als an am auf aus bei für im in mit "
                 "nach von vom zu "
                 "zum zur über um nicht auch so"},
      {"french",
       "le la les l un une des du de d je j tu il elle on nous vous ils elles me m te t se s lui "
       "leur "
       "mon ma mes ton ta tes son sa ses ce c cet cette ces que qu qui quoi quel quelle quand où "
       "comment pourquoi suis es est sont était ai as a avons avez ont et ou mais si à au aux dans "
       "en "
       "par pour sur avec ne n pas y"},
      {"spanish", "el la los las un una unos unas yo tú él ella nosotros ellos ellas me te se nos "
                  "le les lo mi "
                  "mis tu tus su sus este esta ese esa qué quién cuál cuándo dónde cómo soy es son "
                  "era fue está "
                  "están he ha han y o pero si porque a al de del en con por para no"},
      {"italian", "il lo la i gli le l un uno una io tu lui lei noi voi loro mi ti si ci mio mia "
                  "tuo tua suo sua "
                  "questo questa che chi cosa quale quando dove come perché sono è era ho ha hanno "
                  "e o ma se a al "
                  "alla di del della da in nel nella con su per non"},
      {"portuguese",
       "o a os as um uma eu tu ele ela nós eles elas você me te se lhe meu minha seu sua este esta "
       "esse essa que quem qual quando onde como sou é são era foi está tem e ou mas porque ao de "
       "do "
       "da dos das em no na com por para não"},
      {"dutch", "de het een ik jij je hij zij ze wij we mij me hem haar ons hun mijn zijn dit dat "
                "deze die wat "
                "wie welke wanneer waar waarom hoe ben is was waren heb heeft hebben had wordt en "
                "of maar als "
                "omdat aan bij in met naar op te uit van voor niet ook er"},
      {"russian", "я ты он она оно мы вы они меня мне тебя его её ему ей нас их мой моя твой это "
                  "этот эта то что "
                  "кто какой какая когда где почему как был была было были есть и а но или если в "
                  "во на с со к у "
                  "о об от до из за по для не ли же бы"},
  };
  const auto found = lists.find(language);
  return split_words(found == lists.end() ? "" : found->second);
}

} // namespace memactor::detail

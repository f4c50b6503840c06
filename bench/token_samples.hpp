#pragma once

// Model-written texts. The token estimate was not fitted on them.

#include <array>
#include <string_view>

namespace memactor::bench {

struct token_sample {
  std::string_view kind;
  std::string_view text;
};

// clang-format off
inline constexpr auto token_samples = std::to_array<token_sample>({
{"English", R"(My sister missed the last train on Friday, so we stayed up talking about the old house by the river. She wants to sell it before winter, but I think we should mend the roof first and ask the neighbours what they paid.
Could you remind me next week to call the bank, and help me write a short, friendly letter to the agent?)"},
{"German", R"(Meine Schwester hat am Freitag den letzten Zug verpasst, deshalb haben wir bis spät in die Nacht über das alte Haus am Fluss gesprochen. Sie möchte es vor dem Winter verkaufen, aber ich finde, wir sollten zuerst das Dach ausbessern.
Kannst du mich nächste Woche daran erinnern, die Bank anzurufen und dem Makler zu schreiben?)"},
{"French", R"(Ma sœur a raté le dernier train vendredi, alors nous avons parlé toute la nuit de la vieille maison au bord de la rivière. Elle veut la vendre avant l'hiver, mais je pense qu'il faudrait d'abord réparer le toit et interroger les voisins.
Peux-tu me rappeler la semaine prochaine d'appeler la banque et d'écrire à l'agence ?)"},
{"Spanish", R"(Mi hermana perdió el último tren el viernes, así que nos quedamos hablando de la vieja casa junto al río. Quiere venderla antes del invierno, pero creo que primero deberíamos arreglar el tejado y preguntar a los vecinos cuánto pagaron.
¿Puedes recordarme la semana que viene que llame al banco y escriba a la inmobiliaria?)"},
{"Polish", R"(Moja siostra spóźniła się w piątek na ostatni pociąg, więc do późna rozmawialiśmy o starym domu nad rzeką. Chce go sprzedać przed zimą, ale moim zdaniem powinniśmy najpierw naprawić dach i zapytać sąsiadów, ile zapłacili.
Czy możesz mi przypomnieć w przyszłym tygodniu, żebym zadzwonił do banku i napisał do pośrednika?)"},
{"Turkish", R"(Kız kardeşim cuma günü son treni kaçırdı, biz de gece geç saatlere kadar nehir kenarındaki eski evi konuştuk. Evi kıştan önce satmak istiyor, ama bence önce çatıyı onarmalı ve komşulara ne kadar ödediklerini sormalıyız.
Gelecek hafta bankayı aramamı ve emlakçıya kısa bir mektup yazmamı hatırlatır mısın?)"},
{"Indonesian", R"(Adik saya ketinggalan kereta terakhir pada hari Jumat, jadi kami mengobrol sampai larut tentang rumah tua di tepi sungai. Dia ingin menjualnya sebelum musim hujan, tetapi menurut saya atapnya harus diperbaiki dulu.
Bisakah kamu mengingatkan saya minggu depan untuk menelepon bank dan menulis surat kepada agen?)"},
{"Vietnamese", R"(Em gái tôi lỡ chuyến tàu cuối hôm thứ Sáu, nên chúng tôi thức khuya nói chuyện về ngôi nhà cũ bên sông. Em muốn bán nó trước mùa đông, nhưng tôi nghĩ nên sửa mái nhà trước và hỏi hàng xóm xem họ đã trả bao nhiêu.
Tuần sau bạn có thể nhắc tôi gọi cho ngân hàng và viết thư cho người môi giới không?)"},
{"Russian", R"(В пятницу сестра опоздала на последний поезд, и мы до ночи говорили о старом доме у реки. Она хочет продать его до зимы, но я думаю, что сначала надо починить крышу и спросить соседей, сколько они заплатили.
Напомни мне, пожалуйста, на следующей неделе позвонить в банк и написать короткое письмо агенту.)"},
{"Ukrainian", R"(У п'ятницю сестра запізнилася на останній потяг, і ми до ночі говорили про стару хату біля річки. Вона хоче продати її до зими, але я вважаю, що спершу треба полагодити дах і запитати сусідів, скільки вони заплатили.
Нагадай мені, будь ласка, наступного тижня зателефонувати до банку й написати листа агентові.)"},
{"Greek", R"(Η αδελφή μου έχασε το τελευταίο τρένο την Παρασκευή, κι έτσι μείναμε ως αργά μιλώντας για το παλιό σπίτι δίπλα στο ποτάμι. Θέλει να το πουλήσει πριν από τον χειμώνα, αλλά νομίζω ότι πρέπει πρώτα να φτιάξουμε τη στέγη.
Μπορείς να μου θυμίσεις την άλλη εβδομάδα να τηλεφωνήσω στην τράπεζα και να γράψω στον μεσίτη;)"},
{"Arabic", R"(فات أختي القطار الأخير يوم الجمعة، فسهرنا نتحدث عن البيت القديم قرب النهر. هي تريد بيعه قبل الشتاء، لكنني أرى أن نصلح السقف أولا وأن نسأل الجيران كم دفعوا.
هل يمكنك أن تذكرني في الأسبوع القادم بالاتصال بالمصرف، وأن تساعدني في كتابة رسالة قصيرة ولطيفة إلى الوكيل؟)"},
{"Hebrew", R"(אחותי פספסה את הרכבת האחרונה ביום שישי, אז נשארנו ערים ודיברנו על הבית הישן ליד הנהר. היא רוצה למכור אותו לפני החורף, אבל אני חושב שכדאי קודם לתקן את הגג ולשאול את השכנים כמה הם שילמו.
תוכל להזכיר לי בשבוע הבא להתקשר לבנק, ולעזור לי לכתוב מכתב קצר למתווך?)"},
{"Hindi", R"(शुक्रवार को मेरी बहन की आखिरी ट्रेन छूट गई, इसलिए हम देर रात तक नदी के किनारे वाले पुराने घर के बारे में बात करते रहे। वह उसे सर्दियों से पहले बेचना चाहती है, लेकिन मुझे लगता है कि पहले छत ठीक करवानी चाहिए।
क्या तुम अगले हफ्ते मुझे बैंक को फोन करने और दलाल को चिट्ठी लिखने की याद दिला सकते हो?)"},
{"Thai", R"(น้องสาวของฉันพลาดรถไฟเที่ยวสุดท้ายเมื่อวันศุกร์ เราจึงนั่งคุยกันจนดึกเรื่องบ้านเก่าริมแม่น้ำ เธออยากขายก่อนถึงฤดูหนาว แต่ฉันคิดว่าเราควรซ่อมหลังคาก่อนและถามเพื่อนบ้านว่าจ่ายไปเท่าไร
สัปดาห์หน้าช่วยเตือนให้ฉันโทรหาธนาคารและเขียนจดหมายสั้นๆ ถึงนายหน้าได้ไหม)"},
{"Chinese", R"(星期五我妹妹没赶上末班火车，于是我们聊到深夜，说的都是河边那座老房子。她想在冬天以前把它卖掉，可我觉得应该先修好屋顶，再问问邻居当初花了多少钱。院子里的桂花树是外婆种的，我实在舍不得。
下个星期你能提醒我给银行打电话，再帮我给中介写一封简短客气的信吗？)"},
{"Japanese", R"(金曜日に妹が終電を逃したので、川沿いの古い家について夜遅くまで話しました。妹は冬になる前に売りたいそうですが、私はまず屋根を直して、近所の人にいくら払ったか聞くべきだと思います。庭の木は祖母が植えたものです。
来週、銀行に電話することを思い出させてくれますか。不動産屋への短いメールも手伝ってください。)"},
{"Korean", R"(금요일에 여동생이 막차를 놓쳐서 우리는 강가의 오래된 집에 대해 밤늦게까지 이야기했습니다. 동생은 겨울이 오기 전에 팔고 싶어 하지만, 저는 먼저 지붕을 고치고 이웃들에게 얼마를 냈는지 물어봐야 한다고 생각합니다.
다음 주에 은행에 전화하라고 알려 주고, 중개인에게 보낼 짧은 편지도 도와줄 수 있나요?)"},
{"code", R"(def retry(fetch, attempts=3, delay=0.25):
    """Calls fetch until it answers, and doubles the wait each time."""
    for attempt in range(1, attempts + 1):
        try:
            return fetch(timeout=delay * 4)
        except (TimeoutError, ConnectionError) as exc:
            log.warning("attempt %d/%d failed: %r", attempt, attempts, exc)
            time.sleep(delay * 2**attempt)
    raise RuntimeError(f"gave up after {attempts} attempts")
)"},
{"JSON", R"({"order_id":"ord_8Hq2LmZ4","status":"shipped","created_at":"2025-03-14T09:26:53Z","customer":{"name":"Ingrid Halvorsen","city":"Bergen","vip":false},"items":[{"sku":"KB-2041","title":"Wireless keyboard","quantity":2,"price":49.9},{"sku":"CB-0007","title":"USB-C cable, 2 m","quantity":1,"price":8.5}],"coupon":null})"},
{"identifiers", R"(3f9c2b7e-41d8-4a6f-9be0-7c15d2a8e934 call_Zx81KqTn4VbW0yRmLs7DfHc2
sha256:9b1f0c6ad47e2385f1c90b7de4a6523c88f07d1b5e39a2c4706fbd18e5a3c927
getUserAccountById MAX_RETRY_BACKOFF_MS /srv/app/releases/20250314/pkg/httputil/mux.go
eyJzdWIiOiI0ODIxIiwicm9sZSI6ImVkaXRvciIsImV4cCI6MTc0MTk0NDQxM30 5c:e9:1e:a4:07:bd
GATTACAGGCTTACCGATAGCTTGACCATGGTACGATCCGTAAGCTAGGCTTAACG)"},
});
// clang-format on

} // namespace memactor::bench

"""The fixed words of a report, in the language that it is written in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..text.languages import detect_language

RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")


class Labels(NamedTuple):
    sources: str
    open_issues: str
    digest: str
    unsupported: str
    unverified: str
    close: str
    key: str


_LABELS = {
    "en": Labels(
        "Sources",
        "Open issues",
        "This is a digest of quotations from the documents. No model wrote it.",
        "Not borne out by its source",
        "A paraphrase, which code could not check",
        "Close",
        "Key: ",
    ),
    "ar": Labels(
        "المصادر",
        "مسائل معلّقة",
        "هذه مقتطفات منقولة من المستندات، ولم يكتبها نموذج.",
        "لا يؤيده مصدره",
        "إعادة صياغة تعذّر التحقق منها آليًا",
        "إغلاق",
        "المفتاح: ",
    ),
    "de": Labels(
        "Quellen",
        "Offene Punkte",
        "Dies ist eine Sammlung von Zitaten aus den Dokumenten. Kein Modell hat sie geschrieben.",
        "Von der Quelle nicht belegt",
        "Eine Umschreibung, die nicht automatisch geprüft werden konnte",
        "Schließen",
        "Legende: ",
    ),
    "es": Labels(
        "Fuentes",
        "Cuestiones pendientes",
        "Esta es una selección de citas de los documentos. No la escribió ningún modelo.",
        "Su fuente no lo respalda",
        "Una paráfrasis que no se pudo comprobar automáticamente",
        "Cerrar",
        "Leyenda: ",
    ),
    "fa": Labels(
        "منابع",
        "مسائل حل‌نشده",
        "این گزیده‌ای از نقل‌قول‌های اسناد است و هیچ مدلی آن را ننوشته است.",
        "منبع آن را تأیید نمی‌کند",
        "بازنویسی‌ای که بررسی خودکار آن ممکن نبود",
        "بستن",
        "راهنما: ",
    ),
    "fr": Labels(
        "Sources",
        "Points en suspens",
        "Ceci est un recueil de citations tirées des documents. Aucun modèle ne l’a rédigé.",
        "Non confirmé par sa source",
        "Une paraphrase qui n’a pas pu être vérifiée automatiquement",
        "Fermer",
        "Légende : ",
    ),
    "he": Labels(
        "מקורות",
        "סוגיות פתוחות",
        "זהו לקט ציטוטים מן המסמכים. הוא לא נכתב בידי מודל.",
        "אינו נתמך במקור",
        "ניסוח מחדש שלא ניתן היה לבדוק אוטומטית",
        "סגירה",
        "מקרא: ",
    ),
    "hi": Labels(
        "स्रोत",
        "अनसुलझे मुद्दे",
        "यह दस्तावेज़ों के उद्धरणों का संकलन है। इसे किसी मॉडल ने नहीं लिखा।",
        "स्रोत इसकी पुष्टि नहीं करता",
        "भावार्थ, जिसकी स्वचालित जाँच नहीं हो सकी",
        "बंद करें",
        "संकेत: ",
    ),
    "id": Labels(
        "Sumber",
        "Masalah yang belum selesai",
        "Ini adalah kumpulan kutipan dari dokumen, bukan tulisan model.",
        "Tidak didukung oleh sumbernya",
        "Parafrasa yang tidak dapat diperiksa secara otomatis",
        "Tutup",
        "Keterangan: ",
    ),
    "it": Labels(
        "Fonti",
        "Questioni aperte",
        "Questa è una raccolta di citazioni dai documenti. Nessun modello l’ha scritta.",
        "Non confermato dalla fonte",
        "Una parafrasi che non è stato possibile verificare automaticamente",
        "Chiudi",
        "Legenda: ",
    ),
    "ja": Labels(
        "出典",
        "未解決の問題",
        "これは文書からの引用を集めたもので、モデルが書いたものではありません。",
        "出典による裏付けがありません",
        "自動では確認できなかった言い換え",
        "閉じる",
        "凡例：",
    ),
    "ko": Labels(
        "출처",
        "미해결 문제",
        "이 글은 문서에서 인용한 내용을 모은 것이며, 모델이 작성하지 않았습니다.",
        "출처가 뒷받침하지 않음",
        "자동으로 확인할 수 없는 바꿔 쓴 문장",
        "닫기",
        "범례: ",
    ),
    "nl": Labels(
        "Bronnen",
        "Openstaande punten",
        "Dit is een verzameling citaten uit de documenten. Ze is niet door een model geschreven.",
        "Niet door de bron gestaafd",
        "Een parafrase die niet automatisch kon worden gecontroleerd",
        "Sluiten",
        "Legenda: ",
    ),
    "pl": Labels(
        "Źródła",
        "Otwarte kwestie",
        "To wybór cytatów z dokumentów. Nie napisał go żaden model.",
        "Źródło tego nie potwierdza",
        "Parafraza, której nie udało się sprawdzić automatycznie",
        "Zamknij",
        "Legenda: ",
    ),
    "pt": Labels(
        "Fontes",
        "Questões em aberto",
        "Esta é uma seleção de citações dos documentos. Nenhum modelo a escreveu.",
        "Não confirmado pela fonte",
        "Uma paráfrase que não foi possível verificar automaticamente",
        "Fechar",
        "Legenda: ",
    ),
    "ru": Labels(
        "Источники",
        "Нерешённые вопросы",
        "Это подборка цитат из документов. Модель её не писала.",
        "Не подтверждается источником",
        "Пересказ, который не удалось проверить автоматически",
        "Закрыть",
        "Обозначения: ",
    ),
    "sv": Labels(
        "Källor",
        "Öppna frågor",
        "Detta är en samling citat ur dokumenten. Ingen modell har skrivit den.",
        "Stöds inte av källan",
        "En omskrivning som inte kunde kontrolleras automatiskt",
        "Stäng",
        "Förklaring: ",
    ),
    "th": Labels(
        "แหล่งที่มา",
        "ประเด็นที่ยังค้างอยู่",
        "นี่คือข้อความที่คัดมาจากเอกสาร ไม่ได้เขียนโดยโมเดล",
        "แหล่งที่มาไม่สนับสนุนข้อความนี้",
        "การถอดความที่ตรวจสอบโดยอัตโนมัติไม่ได้",
        "ปิด",
        "คำอธิบาย: ",
    ),
    "tr": Labels(
        "Kaynaklar",
        "Açık konular",
        "Bu, belgelerden alıntıların bir derlemesidir. Bir model tarafından yazılmamıştır.",
        "Kaynağı bunu doğrulamıyor",
        "Otomatik olarak denetlenemeyen bir yeniden ifade",
        "Kapat",
        "Açıklama: ",
    ),
    "uk": Labels(
        "Джерела",
        "Невирішені питання",
        "Це добірка цитат із документів. Модель її не писала.",
        "Не підтверджується джерелом",
        "Переказ, який не вдалося перевірити автоматично",
        "Закрити",
        "Позначення: ",
    ),
    "vi": Labels(
        "Nguồn",
        "Vấn đề chưa giải quyết",
        "Đây là tập hợp các trích dẫn từ tài liệu, không do mô hình viết.",
        "Không được nguồn xác nhận",
        "Câu diễn giải không thể kiểm tra tự động",
        "Đóng",
        "Chú giải: ",
    ),
    "zh": Labels(
        "来源",
        "未解决的问题",
        "本文是文档原文的摘录（extractive digest），并非由模型撰写。",
        "来源不支持此句",
        "此句为转述，程序无法核对",
        "关闭",
        "图例：",
    ),
}


def language_of(report: Mapping[str, Any]) -> str:
    """Judge by the text, since a title is often too short to tell, or is only a name."""
    texts = (f"{section['heading']}\n{section['text']}" for section in report["sections"])
    lines = (line for text in texts for line in text.split("```")[::2])
    return detect_language("\n".join([report["title"], *lines]))


def labels_in(language: str) -> Labels:
    return _LABELS.get(language, _LABELS["en"])

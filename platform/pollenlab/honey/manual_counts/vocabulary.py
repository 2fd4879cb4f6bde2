"""The words of headings and labels in English, German, Greek, Spanish, French and Italian."""

import re
import unicodedata
from enum import Flag, auto
from functools import lru_cache


class Term(Flag):
    """The meanings of a word. It may have several: `nombre` is a name or a count."""

    NONE = 0
    TAXON = auto()
    PLANT = auto()
    """Words that head a taxon column, and other columns too: type, pollen, plant."""
    NAME = auto()
    GENUS = auto()
    SPECIES = auto()
    FAMILY = auto()
    COUNT = auto()
    NUMBER = auto()
    """A count or an identifier: `n`, `No.`"""
    IDENTIFIER = auto()
    PERCENT = auto()
    TOTAL = auto()
    SAMPLE = auto()
    PART = auto()
    """Always a part of one sample's count, such as a traverse."""
    REPLICATE = auto()
    """Usually a part of one sample's count, such as a slide."""
    NECTAR = auto()
    NOTE = auto()
    PROVENANCE = auto()
    """People, times and places. Each such word is also `METADATA`."""
    METADATA = auto()
    FILLER = auto()


TAXON_HEADING = Term.TAXON | Term.PLANT | Term.NAME | Term.GENUS | Term.SPECIES | Term.FAMILY
SUBDIVISION = Term.PART | Term.REPLICATE

# Regular expressions for whole words, separated by spaces. Case and accents do not matter.
_WORDS = {
    Term.TAXON: r"tax(on|a|ons|ones|oni|onom\w*) pollen(typ|art|form)\w* ταξ(ον|α|ινομ\w*)",
    Term.PLANT: (
        r"types? typen? typ tipos? tipi τυπο\w+ pollens? polen polline pollini γυρης? "
        r"plant[aes]?s? \w*pflanzen? piant[ae] φυτ[οα]υ? label scientific latin\w* botani\w+ "
        r"pol+[iy]ni\w+ wissenschaftl\w+ scientifi(co|que) cientifico επιστημονικ\w+"
    ),
    Term.NAME: r"\w*names? nom nombre nome ονομα\w* \w*bezeichnung",
    Term.GENUS: r"genus genera gattung γενος genero genre genere",
    Term.SPECIES: r"species art arten spezies ειδος ειδη especies? especes? specie epithet",
    Term.FAMILY: r"famil(y|ies|ie|ia|le|ien) famiglia οικογενεια",
    Term.COUNT: (
        r"counts? counted grains? pollens? polen polline quantity qty abundance tally amount "
        r"\w*anzahl (pollen)?zahl \w*zahlung gezahlte? \w*korner menge stuck πληθος "
        r"(κατα)?μετρησ\w+ (γυρεο)?κοκκ\w+ recuento conteo cantidad granos? contad[oa]s nombre nb "
        r"comptage denombrement effectifs? comptes? quantite conteggio conta contati granuli "
        r"grani quantita absolut\w*"
    ),
    Term.NUMBER: r"n no nr num numbers? numero \w*nummer αριθμος αρ #",
    Term.IDENTIFIER: r"id codes? κωδικος codigo codice index row lfd pos rank item",
    Term.PERCENT: (
        r"% percent\w* pct perc share proportion fraction relativ\w* rel \w*prozent\w* \w*anteil "
        r"ποσοστ\w+ porcentaje pourcent\w*"
    ),
    Term.TOTAL: (
        r"(sub|sous|sotto)?tota(l|ls|le|les|li|ux) sum \w*summe (ins)?gesamt\w* (υπο)?συνολ\w+ "
        r"αθροισμα suma somme somma ∑"
    ),
    Term.SAMPLE: (
        r"samples? sample(id|no|name) honeys? hives? beehive apiary colony batch lot jar specimen "
        r"\w*probe proben\w* honig \w+honig honige (bienen)?volk (bienen)?stock beute bienenstand "
        r"charge muster δειγμα\w* μελι μελιου κυψελ\w+ μελισσι μελισσοκομειο παρτιδα muestras? "
        r"miel colmenas? colmenar lote echantillons? ruches? rucher campion[ei] miele arnia "
        r"alveare apiario lotto"
    ),
    Term.PART: (
        r"travers\w+ trans[ei][ck]t\w* transett[oi] fields? fov lines? pass sweep strip "
        r"\w*bahn(en)? \w*feld(er)? zeilen? reihen? linien? durchgang διαδρομ\w+ πεδι[οα] "
        r"γραμμ[ηε]ς? διατομ\w+ σαρωση campos? lineas? recorridos? barridos? champs? lignes? "
        r"passages? campi line[ae] strisciat[ae]"
    ),
    Term.REPLICATE: (
        r"slides? replicat\w+ reps? repeat prep preparations? smear subsample coverslip "
        r"objekttrager prapara\w+ wiederholung παρασκευασμα\w* επαναληψ\w+ πλακ[αε]ς? "
        r"αντικειμενοφορ\w+ portaobjetos? laminas? preparacion replicas? repeticion lames? "
        r"repetition vetrin[oi] preparato"
    ),
    Term.NECTAR: (
        r"ne[ck]tar\w* nettar\w+ νεκταρ\w* (ento|anemo)(ph|f)il\w* (εντομο|ανεμο)φιλ\w+ "
        r"mel+ifer\w+ polleniferous"
    ),
    Term.NOTE: (
        r"notes? comments? remarks? observations? description tally \w*(be|an)merkung\w* notiz\w* "
        r"kommentar\w* strichliste σημειωσ\w+ παρατηρησ\w+ σχολι[οα] notas? comentarios? "
        r"observacion\w* remarques? commentaires? osservazioni comment[oi]"
    ),
    Term.PROVENANCE: (
        r"analysts? analys[ei]s? analy[sz]ed operator observer checked signed signature producer "
        r"beekeeper client lab laboratory report page date year time season harvest location "
        r"origin region country altitude latitude longitude \w*datum jahr \w*bearbeiter\w* imker "
        r"herkunft ort labor \w*analyse seite ημερομηνια ετος αναλυτης αναλυση παραγωγος περιοχη "
        r"προελευση fecha ano analista analisis origen apicultor annee analyste origine "
        r"apiculteur operateur data anno analisi operatore apicoltore"
    ),
    Term.METADATA: (
        # Method and measurements
        r"magnification objective microscope method weight mass volume dilution area size "
        r"diameter length width um μm moisture water content conductivity electrical ph hmf "
        r"diastase colou?r temperature vergrosserung objektiv einwaage \w*gewicht grosse "
        r"\w*leitfahigkeit wassergehalt μεγεθυνση βαρος μεγεθος αγωγιμοτητα υγρασια aumentos? "
        r"peso tamano conductividad humedad grossissement objectif poids taille conductivite "
        r"humidite ingrandiment[oi] dimension[ei] conducibilita umidita "
        # Derived figures and attributes
        r"mean average median sd std stdev min max cumul\w+ running ratio concentration per class "
        r"category status common vernacular mittel(wert)? kumul\w+ konzentration \w*klasse "
        r"deutscher? μεσος ορος κατηγορια κοινη media promedio acumulad[oa] clase categoria comun "
        r"moyenne classe categorie commun comune"
    ),
    Term.FILLER: (
        r"view examined "
        r"of the in by all non not different der die das von pro aller? nicht των του της μη de "
        r"del la los por des du le par di dei da total"
    ),
}

_NON_POLLEN = {
    "debris": (
        r"detritus|schmutz\w*|verunreinigung\w*|fremdkorper|artefakte?|kein pollen|υπολειμματα"
        r"|ακαθαρσιες|ξενα σωματα|residuos|detrit[oi]s?|impurezas|impuretes|impurita|residui|debris"
    ),
    "starch": r"starke(korner)?|αμυλο|αμυλοκοκκοι|(granos de )?almidon|(grains d )?amidon|amido",
    "bubble": r"(luft)?blasen?|φυσαλιδ\w+|burbujas?|bulles?( d air)?|bolle( d aria)?",
    "fungal spores": (
        r"(pilz)?sporen|hefen?|σπορια( μυκητων)?|ζυμες|esporas( de hongos| fungicas)?|levaduras"
        r"|spores (fongiques|de champignons)|levures|spore fungine|lieviti"
    ),
    "honeydew elements": (
        r"honey dew( elements?)?|honigtau\w*|hte|(στοιχεια )?μελιτωμα\w*"
        r"|((elementos|indicadores) de )?miel(ada|ato)|((elements|indicateurs) de )?miellat"
        r"|((elementi|indicatori) di )?melata"
    ),
}


_SUBSET = re.compile(r"\b(of which|thereof|davon|darunter|οποιων|cuales|dont|di cui)\b")


@lru_cache(maxsize=65_536)
def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


_WORD_PATTERNS = {
    term: re.compile("|".join(fold_text(words).split())) for term, words in _WORDS.items()
}
_NON_POLLEN_PATTERNS = {name: re.compile(fold_text(words)) for name, words in _NON_POLLEN.items()}


@lru_cache(maxsize=65_536)
def split_words(text: str) -> tuple[str, ...]:
    """Return the folded words, numbers and signs of `text`."""
    folded = re.sub(r"^(α/α|a/a|s/n)$", "nr", fold_text(text))
    folded = re.sub(r"^σ(?!\w)", "∑", folded)
    without_ordinals = re.sub(r"(?<=\d)(st|nd|rd|th|ere?|eme)\b", "", folded)
    return tuple(re.findall(r"[^\W\d_]+|\d+|[%#∑]", without_ordinals))


@lru_cache(maxsize=65_536)
def get_word_terms(word: str) -> Term:
    """Return the meanings of one word from `split_words`."""
    terms = Term.NONE
    for term, pattern in _WORD_PATTERNS.items():
        if pattern.fullmatch(word):
            terms |= term
    return terms | Term.METADATA if terms & Term.PROVENANCE else terms


@lru_cache(maxsize=65_536)
def get_terms(text: str) -> Term:
    """Return the meanings of all words in `text`."""
    terms = Term.NONE
    for word in split_words(text):
        terms |= get_word_terms(word)
    return terms


def remove_brackets(text: str) -> str:
    """Return `text` without units and remarks in brackets."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", text)


def get_unknown_words(text: str) -> list[str]:
    """Return the words outside brackets that are not in the vocabulary: the `A` of `Hive A`."""
    words = split_words(re.sub(r"\b[dl]['’]", "", remove_brackets(text)))
    return [word for word in words if not get_word_terms(word)]


def is_generic(text: str, terms: Term) -> bool:
    """Return whether `text` has one of `terms` and no identifier: `Hive no`, but not `Hive 3`."""
    return bool(get_terms(text) & terms) and not get_unknown_words(text)


def is_subset_label(text: str) -> bool:
    """Return whether `text` introduces a share of the row above, as `of which` does."""
    return bool(_SUBSET.search(fold_text(text)))


def translate_non_pollen(name: str) -> str | None:
    """Return the English name of debris, starch, spores and the like, or else None."""
    words = " ".join(split_words(name))
    matches = (english for english, forms in _NON_POLLEN_PATTERNS.items() if forms.fullmatch(words))
    return next(matches, None)

"""Three ways to ask for each kind of clause in CUAD. The descriptions and the questions are model-written."""

# For each name, a description and a question.
CLAUSE_KINDS = {
    "anti-assignment": ("consent or notice is needed to assign the agreement", "May a party assign the agreement?"),
    "audit rights": ("a party may inspect the other's books, records or premises", "Can the records be audited?"),
    "cap on liability": ("the damages that a party must pay are limited", "Is a party's liability limited?"),
    "covenant not to sue": (
        "a party will not contest the other's intellectual property or bring claims",
        "Is a party barred from challenging the other's rights?",
    ),
    "exclusivity": ("a party deals only with the other, or has sole rights", "Are any rights exclusive?"),
    "expiration date": ("when the initial term of the agreement ends", "How long does the agreement last?"),
    "governing law": ("the state or country whose laws apply", "Which law governs the contract?"),
    "insurance": ("a party must keep insurance cover", "What insurance must be carried?"),
    "irrevocable or perpetual license": (
        "a license that cannot be revoked or has no end",
        "Is a license granted for ever?",
    ),
    "joint ip ownership": (
        "the parties own intellectual property together",
        "Are any inventions or works jointly owned?",
    ),
    "license grant": ("one party grants the other a license", "What license is granted?"),
    "most favored nation": (
        "a party gets terms as good as any third party's",
        "Must better prices for other customers be matched?",
    ),
    "no-solicit of customers": (
        "a party may not solicit the other's customers",
        "Is it forbidden to approach the other party's clients?",
    ),
    "no-solicit of employees": (
        "a party may not solicit or hire the other's staff",
        "May a party hire the other's employees?",
    ),
    "non-compete": (
        "a party may not compete with the other, or sell competing products",
        "Is a party restricted from competing?",
    ),
    "non-transferable license": ("the license may not be transferred", "Can the license be passed on to others?"),
    "notice period to terminate renewal": (
        "the notice needed to stop the agreement from renewing",
        "How much notice prevents a renewal?",
    ),
    "post-termination services": (
        "duties that follow termination, such as transition or selling off stock",
        "What must a party do after the agreement ends?",
    ),
    "price restrictions": ("a party may not raise or lower its prices freely", "Are price increases limited?"),
    "renewal term": ("the agreement renews or is extended for a further period", "Does the agreement renew?"),
    "right of first refusal": (
        "a party has the first right to buy, license or negotiate",
        "Must an offer be made to the other party first?",
    ),
    "source code escrow": ("source code is deposited with a third party", "Is the source code held in escrow?"),
    "termination for convenience": (
        "a party may end the agreement without cause, by giving notice",
        "Can the agreement be terminated without a reason?",
    ),
    "uncapped liability": (
        "breaches to which the limit on liability does not apply",
        "For what is liability unlimited?",
    ),
    "volume restriction": (
        "use beyond a set amount costs more or needs consent",
        "Is there a maximum quantity or usage?",
    ),
    "warranty duration": ("how long a warranty against defects lasts", "How long is the warranty period?"),
}
# In German and in Spanish.
TRANSLATED_KINDS = {
    "anti-assignment": ("Abtretungsverbot", "prohibición de cesión"),
    "audit rights": ("Prüfungsrechte", "derechos de auditoría"),
    "cap on liability": ("Haftungsbeschränkung", "límite de responsabilidad"),
    "exclusivity": ("Exklusivität", "exclusividad"),
    "expiration date": ("Laufzeit", "duración del contrato"),
    "governing law": ("anwendbares Recht", "ley aplicable"),
    "insurance": ("Versicherung", "seguros"),
    "license grant": ("Lizenzgewährung", "concesión de licencia"),
    "no-solicit of employees": ("Abwerbeverbot für Mitarbeiter", "no captación de empleados"),
    "non-compete": ("Wettbewerbsverbot", "no competencia"),
    "renewal term": ("Vertragsverlängerung", "renovación"),
    "termination for convenience": ("ordentliche Kündigung", "terminación sin causa"),
    "warranty duration": ("Gewährleistungsfrist", "plazo de garantía"),
}

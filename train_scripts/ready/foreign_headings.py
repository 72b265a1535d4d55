"""The headings of structured abstracts in other languages, model-written.

Each row has background, objective, methods, results, conclusions and back matter. Bars part the alternatives.
"""
# ruff: noqa: E501

_ROWS = """
Introducción|Antecedentes|Fundamento|Contexto; Objetivo|Objetivos|Propósito; Métodos|Material y métodos|Metodología|Diseño|Pacientes y métodos; Resultados; Conclusiones|Conclusión|Discusión; Palabras clave|Financiación
Introdução|Contexto|Fundamento; Objetivo|Objetivos; Métodos|Método|Metodologia|Materiais e métodos; Resultados; Conclusão|Conclusões|Considerações finais; Palavras-chave|Descritores
Introduction|Contexte; Objectif|Objectifs|But; Méthodes|Méthode|Matériel et méthodes|Méthodologie; Résultats; Conclusion|Conclusions|Interprétation; Mots-clés|Mots clés|Financement
Hintergrund|Einleitung; Ziel|Fragestellung|Zielsetzung|Ziel der Arbeit; Methoden|Methodik|Material und Methoden|Methode; Ergebnisse|Resultate; Schlussfolgerung|Schlussfolgerungen|Fazit|Diskussion; Schlüsselwörter
Introduzione|Premessa; Obiettivo|Obiettivi|Scopo; Metodi|Materiali e metodi; Risultati; Conclusioni; Parole chiave
Achtergrond|Inleiding; Doel; Methode|Methoden|Opzet; Resultaten; Conclusie; Trefwoorden
Wstęp|Wprowadzenie; Cel|Cel pracy; Metody|Materiał i metody; Wyniki; Wnioski; Słowa kluczowe
Giriş; Amaç; Yöntem|Gereç ve yöntem|Yöntemler; Bulgular; Sonuç; Anahtar kelimeler
Latar belakang|Pendahuluan; Tujuan; Metode; Hasil; Kesimpulan|Simpulan; Kata kunci
Введение|Актуальность|Обоснование; Цель|Цель исследования; Методы|Материалы и методы; Результаты; Выводы|Заключение; Ключевые слова
Εισαγωγή; Σκοπός; Μέθοδος|Υλικό και μέθοδος; Αποτελέσματα; Συμπεράσματα; Λέξεις κλειδιά
背景|研究背景; 目的|研究目的; 方法|材料与方法|研究方法; 结果|結果; 结论|結論; 关键词|關鍵詞
背景|はじめに|緒言; 目的; 方法|対象と方法; 結果|成績; 結論|考察|結語; キーワード
배경|서론; 목적|연구 목적; 방법|대상 및 방법; 결과; 결론; 주요어|핵심어
الخلفية|المقدمة|زمینه|مقدمه; الهدف|الأهداف|هدف; الطرق|المنهجية|روش; النتائج|یافته‌ها; الاستنتاج|الخلاصة|نتیجه‌گیری; الكلمات المفتاحية
"""
FOREIGN_HEADINGS = [row.split("; ") for row in _ROWS.strip().split("\n")]

# The places that Type Swaps knows.

# A line is a region's names, then after a colon its adjectives. "the" marks a name that takes the article, and "*" an
# adjective that is also a language. Only the first name and the first adjective serve as replacements.
continents: |
  Africa: African
  Antarctica: Antarctic
  Asia: Asian
  Europe: European
  North America: North American
  Oceania: Oceanian
  South America, Latin America: South American, Latin American

# The countries of one area can replace each other.
countries:
  Western Europe: |
    Austria: Austrian
    Belgium: Belgian
    Britain, Great Britain, England, the United Kingdom, the UK, the U.K.: British, English*, Anglo
    France: French*, Franco
    Germany: German*
    Ireland: Irish*
    the Netherlands, Holland: Dutch*
    Switzerland: Swiss
  Northern Europe: |
    Denmark: Danish*, Danes
    Finland: Finnish*, Finns
    Iceland: Icelandic*
    Norway: Norwegian*
    Sweden: Swedish*, Swedes
  Southern Europe: |
    Greece: Greek*, Greco
    Italy: Italian*
    Portugal: Portuguese*
    Spain: Spanish*, Spaniards
  Eastern Europe: |
    Belarus: Belarusian*
    Estonia: Estonian*
    Hungary: Hungarian*
    Latvia: Latvian*
    Lithuania: Lithuanian*
    Poland: Polish*, Poles
    Russia, the Soviet Union, the USSR: Russian*, Soviet, Russo
    Slovakia: Slovak*
    Ukraine: Ukrainian*
  the Balkans: |
    Albania: Albanian*
    Bosnia: Bosnian*
    Bulgaria: Bulgarian*
    Croatia: Croatian*
    Romania: Romanian*
    Serbia: Serbian*, Serbs
  the Middle East: |
    Iran, Persia: Iranian, Persian*
    Iraq: Iraqi
    Kuwait: Kuwaiti
    Lebanon: Lebanese
    Saudi Arabia: Saudi
    Syria: Syrian
    Turkey: Turkish*, Turks
    Yemen: Yemeni
  Central Asia: |
    Afghanistan: Afghan
    Armenia: Armenian*
    Azerbaijan: Azerbaijani*
    Kazakhstan: Kazakh*
    Mongolia: Mongolian*
    Uzbekistan: Uzbek*
  South Asia: |
    Bangladesh: Bangladeshi
    India: Indian
    Nepal: Nepali*, Nepalese
    Pakistan: Pakistani
    Sri Lanka: Sri Lankan
  East Asia: |
    China, the PRC: Chinese*, Sino
    Japan: Japanese*
    Korea, North Korea, South Korea: Korean*
    Taiwan: Taiwanese
  Southeast Asia: |
    Cambodia: Cambodian
    Indonesia: Indonesian*
    Malaysia: Malaysian
    Myanmar, Burma: Burmese*
    the Philippines: Filipino*, Philippine
    Singapore: Singaporean
    Thailand: Thai*
    Vietnam: Vietnamese*
  Oceania: |
    Australia: Australian
    New Zealand:
  North Africa: |
    Algeria: Algerian
    Egypt: Egyptian
    Libya: Libyan
    Morocco: Moroccan
    Tunisia: Tunisian
  West Africa: |
    Cameroon: Cameroonian
    Ghana: Ghanaian
    Liberia: Liberian
    Mali: Malian
    Nigeria: Nigerian
    Senegal: Senegalese
  East Africa: |
    Eritrea: Eritrean
    Ethiopia: Ethiopian
    Kenya: Kenyan
    Rwanda: Rwandan
    Somalia: Somali*
    Sudan: Sudanese
    Tanzania: Tanzanian
    Uganda: Ugandan
  Southern Africa: |
    Angola: Angolan
    Namibia: Namibian
    South Africa: South African
    Zambia: Zambian
    Zimbabwe: Zimbabwean
  Central America: |
    Guatemala: Guatemalan
    Mexico: Mexican
    Panama: Panamanian
  the Caribbean: |
    Cuba: Cuban
    Haiti: Haitian
    Jamaica: Jamaican
  South America: |
    Argentina: Argentine, Argentinian
    Bolivia: Bolivian
    Brazil: Brazilian
    Chile: Chilean
    Colombia: Colombian
    Ecuador: Ecuadorian
    Peru: Peruvian
    Uruguay: Uruguayan
    Venezuela: Venezuelan
  # Former countries, parts of countries, and those without similar neighbours.
  apart: |
    Canada: Canadian
    Cyprus: Cypriot
    Czechoslovakia, Czechia, the Czech Republic: Czech*
    Israel: Israeli
    Prussia: Prussian
    Scotland: Scottish, Scots
    the United States, America, the US, the U.S., the USA: American
    Wales: Welsh*
    Yugoslavia: Yugoslav

# The people of these countries have names from anywhere.
any_names: Australia, Britain, Canada, Ireland, New Zealand, Scotland, United States, Wales

# The cities of one country can replace each other. A capital has a role that no other city has.
cities:
  Australia: Adelaide, Brisbane, Melbourne, Sydney
  Austria: Graz, Salzburg
  Belgium: Antwerp, Ghent
  Britain: Birmingham, Bristol, Leeds, Liverpool, Manchester, Southampton
  Canada: Montreal, Toronto, Vancouver
  China: Chengdu, Chongqing, Guangzhou, Nanjing, Shanghai, Wuhan
  France: Bordeaux, Lyon, Marseille, Strasbourg
  Germany: Cologne, Dresden, Frankfurt, Hamburg, Leipzig, Munich
  India: Bangalore, Chennai, Hyderabad, Kolkata, Mumbai
  Iran: Isfahan, Tabriz
  Iraq: Basra, Mosul
  Israel: Haifa, Tel Aviv
  Italy: Bologna, Florence, Genoa, Milan, Naples, Palermo, Pisa, Turin, Venice
  Japan: Kyoto, Nagoya, Osaka
  Mexico: Guadalajara, Monterrey
  Netherlands: Rotterdam, Utrecht
  New Zealand: Auckland, Christchurch
  Nigeria: Lagos, Ibadan
  Pakistan: Karachi, Lahore
  Scotland: Aberdeen, Glasgow
  South Africa: Cape Town, Durban, Johannesburg
  Spain: Barcelona, Seville, Valencia
  Switzerland: Basel, Geneva, Zurich
  Turkey: Istanbul, Izmir
  United States: >-
    Atlanta, Baltimore, Boston, Chicago, Cincinnati, Cleveland, Dallas, Denver, Detroit, Houston, Los Angeles, Miami,
    Minneapolis, Nashville, New Orleans, Philadelphia, Pittsburgh, San Diego, San Francisco, Seattle, Tucson
capitals: >-
  Accra, Addis Ababa, Algiers, Amsterdam, Ankara, Athens, Baghdad, Bangkok, Beijing, Beirut, Belgrade, Berlin, Bern,
  Brussels, Bucharest, Budapest, Buenos Aires, Cairo, Caracas, Cardiff, Copenhagen, Dakar, Damascus, Delhi, Dublin,
  Edinburgh, Hanoi, Havana, Helsinki, Jakarta, Kabul, Kathmandu, Kiev, Lima, Lisbon, London, Madrid, Manila, Montevideo,
  Moscow, Nairobi, Oslo, Ottawa, Paris, Prague, Riga, Seoul, Stockholm, Taipei, Tehran, Tokyo, Tunis, Vienna, Warsaw,
  Zagreb

states: >-
  Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida, Hawaii, Idaho, Illinois,
  Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri,
  Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, North Carolina, North Dakota, Ohio, Oklahoma, Oregon,
  Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, West Virginia,
  Wisconsin, Wyoming

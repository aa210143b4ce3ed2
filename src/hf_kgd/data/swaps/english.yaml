# What Type Swaps knows of English, to keep a swapped sentence sound. Entries are separated by commas.

# Even when capitalised, these are no part of a name.
function_words: >-
  a, about, according, across, after, against, all, along, also, although, among, an, and, approximately, are, around,
  as, at, because, been, before, being, besides, between, beyond, both, but, by, can, could, despite, did, do, does,
  during, each, following, for, from, had, has, have, he, hence, her, his, how, however, if, in, including, instead,
  into, is, it, its, later, like, many, may, meanwhile, more, most, name, near, nearly, no, nor, not, of, on, once,
  only, or, other, our, over, per, roughly, she, should, since, so, some, than, that, the, their, then, there, these,
  they, this, those, though, through, throughout, thus, to, today, toward, towards, under, unlike, until, upon, via,
  was, we, were, what, when, where, whereas, which, while, whilst, who, whom, whose, why, will, with, within, without,
  would, yet, you, your

titles: >-
  admiral, archbishop, bishop, captain, cardinal, chairman, chancellor, colonel, director, doctor, dr, general,
  governor, judge, justice, mayor, minister, president, prof, professor, rev, reverend, saint, secretary, senator, st
male: >-
  actor, boy, boyfriend, brother, businessman, duke, emperor, father, gentleman, grandfather, grandson, he, him,
  himself, his, husband, king, lord, man, mr, nephew, pope, prince, sir, son, spokesman, sultan, tsar, uncle, widower
female: >-
  actress, aunt, businesswoman, dame, daughter, duchess, empress, girl, girlfriend, granddaughter, grandmother, heiress,
  her, hers, herself, lady, miss, mother, mrs, ms, niece, princess, queen, she, sister, spokeswoman, widow, wife, woman
# Given names that show a gender. A name that starts with one is known to end in a surname.
male_names: >-
  Aaron, Abraham, Adam, Adolf, Adrian, Ahmed, Alan, Albert, Alberto, Alexander, Alfonso, Alfred, Allan, Allen, Andreas,
  Andrew, Andy, Anthony, Anton, Antonio, Arnold, Arthur, Barry, Ben, Benjamin, Bernard, Bill, Billy, Bob, Bobby, Boris,
  Brian, Bruce, Bruno, Carl, Carlo, Carlos, Charles, Christopher, Claude, Clive, Colin, Craig, Dan, Daniel, Danny, Dave,
  David, Dennis, Derek, Dick, Diego, Dmitri, Donald, Douglas, Dwight, Ed, Eddie, Edgar, Edmund, Eduardo, Edward, Edwin,
  Emil, Enrico, Eric, Erich, Ernest, Ernst, Eugene, Felix, Ferdinand, Fernando, Francesco, Francis, Francisco, Frank,
  Franz, Fred, Frederick, Friedrich, Fritz, Gary, Geoffrey, Georg, George, Georges, Gerald, Gilbert, Giovanni, Giuseppe,
  Glenn, Gordon, Graham, Greg, Gregory, Gustav, Hans, Harold, Harry, Heinrich, Helmut, Henri, Henry, Herbert, Herman,
  Hermann, Howard, Hugh, Hugo, Ian, Igor, Isaac, Ivan, Jack, Jacob, Jacques, James, Jason, Jeff, Jeffrey, Jeremy, Jerry,
  Jim, Jimmy, Joe, Johann, Johannes, John, Johnny, Jon, Jonathan, Jorge, Josef, Joseph, Joshua, Juan, Julian, Justin,
  Karl, Keith, Ken, Kenneth, Kevin, Klaus, Kurt, Larry, Lawrence, Leon, Leonard, Leopold, Lewis, Louis, Ludwig, Luigi,
  Luis, Malcolm, Manuel, Marcel, Marco, Marcus, Mario, Mark, Martin, Matt, Matthew, Maurice, Max, Melvyn, Michael,
  Michel, Miguel, Mike, Mikhail, Nathan, Neil, Nicholas, Nick, Nicolas, Nigel, Nikolai, Noah, Norman, Oliver, Omar,
  Oscar, Oskar, Otto, Pablo, Patrick, Paul, Pedro, Peter, Phil, Philip, Philippe, Pierre, Rafael, Ralph, Randy, Ray,
  Raymond, Ricardo, Richard, Rick, Robert, Roberto, Roger, Ron, Ronald, Roy, Ruben, Rudolf, Rupert, Russell, Ryan,
  Samuel, Scott, Sean, Sebastian, Sergei, Simon, Stanley, Stefan, Stephen, Steve, Steven, Stuart, Ted, Theodore, Thomas,
  Tim, Timothy, Todd, Tom, Tony, Victor, Vincent, Vladimir, Walter, Warren, Wayne, Werner, Wilhelm, William, Wolfgang
female_names: >-
  Ada, Agnes, Alexandra, Alice, Alicia, Alison, Amanda, Amelia, Amy, Ana, Angela, Ann, Anna, Anne, Annie, Barbara,
  Beatrice, Betty, Brenda, Carol, Caroline, Carrie, Catherine, Charlotte, Christina, Christine, Claire, Clara, Claudia,
  Cynthia, Deborah, Diana, Diane, Donna, Doris, Dorothy, Edith, Eleanor, Elena, Elizabeth, Ellen, Emily, Emma, Esther,
  Eva, Frances, Gloria, Grace, Hannah, Harriet, Heather, Helen, Hillary, Ida, Irene, Isabel, Isabella, Jane, Janet,
  Jennifer, Jessica, Joan, Josephine, Joyce, Judith, Judy, Julia, Julie, Karen, Kate, Katharine, Katherine, Kathleen,
  Katie, Laura, Lauren, Linda, Lisa, Louise, Lucy, Margaret, Maria, Marie, Marilyn, Martha, Mary, Matilda, Melissa,
  Michelle, Monica, Nancy, Naomi, Natalie, Nicole, Nina, Olga, Olivia, Pamela, Patricia, Paula, Rachel, Rebecca, Rita,
  Rosa, Ruth, Sally, Sandra, Sara, Sarah, Sharon, Sophia, Sophie, Stephanie, Susan, Sylvia, Teresa, Theresa, Tina,
  Ursula, Vanessa, Vera, Victoria, Wendy, Whitney
# Between two capitalised words, these join them into one name.
particles: >-
  al, bin, bint, da, de, del, della, der, di, du, el, ibn, la, le, no, van, von, y

# The nouns that say what a name names. They stay, and the rest is swapped: "Keio University" for "Yale University".
# These are named after anyone, so that their names fit any country.
portable_heads: >-
  academy, act, agreement, airlines, airways, arena, avenue, award, awards, boulevard, building, center, centre,
  college, company, corporation, foundation, gallery, hall, hospital, hotel, inc, institute, institution, laboratory,
  library, museum, plaza, prize, records, road, school, square, stadium, street, studios, theater, theatre, tower,
  trust, university
# These belong to one part of the world.
local_heads: >-
  abbey, administration, agency, airport, alliance, archives, area, army, assembly, association, atoll, authority, bank,
  basin, battle, bay, beach, board, bridge, brothers, bureau, camp, campus, canal, canyon, cape, castle, cathedral,
  cemetery, championship, channel, chapel, church, city, club, coast, commission, committee, conference, congress,
  convention, corps, council, county, court, creek, crisis, cup, dam, delta, department, desert, district, division,
  drive, dynasty, empire, estate, expressway, falls, federation, festival, fleet, force, forces, forest, fort, front,
  fund, games, garden, gardens, government, ground, group, gulf, harbor, harbour, heights, highway, hill, hills, house,
  island, islands, isle, isles, journal, kingdom, lake, lane, league, line, magazine, management, market, media,
  ministry, monastery, monument, mosque, mount, mountain, mountains, movement, navy, network, news, ocean, office,
  olympics, orchestra, organisation, organization, palace, park, parkway, parliament, party, peninsula, plain, plateau,
  police, port, press, program, project, province, quarter, railroad, railway, range, rebellion, regiment, region,
  republic, reservoir, revolution, river, sea, senate, service, shrine, society, sound, squadron, state, states,
  station, strait, system, temple, terminal, theory, times, treaty, tunnel, union, valley, village, war, wars, way,
  wing, zoo
# Before a name, these say what it names: "the band Wire", "the island of Crete".
categories: >-
  airline, band, bank, broadcaster, channel, city, club, company, firm, island, label, magazine, manufacturer, network,
  newspaper, province, publisher, retailer, river, suburb, town, village
# Names of which there is only one, or that a finder takes for a person or a place by mistake.
one_of_a_kind: >-
  allah, buddha, caesar, christ, earth, east, god, heaven, hell, hitler, internet, jesus, lenin, moon, mussolini,
  napoleon, north, satan, south, stalin, sun, west, world

# After a number, these make it an amount.
units: >-
  acres, billion, bits, bytes, calories, centuries, cm, days, decades, degrees, dollars, euros, feet, ft, gallons, GB,
  GHz, grams, ha, hectares, horsepower, hours, hp, hundred, Hz, inches, kg, kHz, kilograms, kilometers, kilometres, km,
  kW, lb, liters, litres, m, MB, meter, meters, metre, metres, MHz, mi, mile, miles, million, minutes, ml, mm, months,
  mph, MW, nm, per cent, percent, pixels, pounds, rpm, seconds, sq, square, thousand, tonnes, tons, trillion, volts,
  watts, weeks, yards, years
# So do these, even after "the". Other plurals may be dated: "the 1992 riots".
counted: >-
  aircraft, artillery, casualties, cattle, cavalry, children, citizens, civilians, copies, deaths, employees, families,
  homes, horses, households, houses, infantry, inhabitants, members, men, passengers, people, personnel, police,
  prisoners, pupils, residents, sailors, settlers, sheep, ships, slaves, soldiers, staff, students, troops, volunteers,
  warriors, women, workers
# Before a number, these make it a name.
labels: >-
  article, channel, chapter, code, episode, error, extension, figure, flight, grade, issue, item, level, line, model,
  no, number, page, paragraph, phase, port, room, round, route, rule, season, section, stage, step, suite, table, top,
  type, version, volume

# Before a number that ends its phrase, these make it a year: "founded 1887".
dating_verbs: >-
  adopted, built, closed, completed, elected, ended, established, founded, opened, published, released, signed, written
seasons: spring, summer, autumn, winter

# Beside a name, these name a period whose years we may not know: "Victoria's reign", "the invasion of Poland".
period_nouns: >-
  administration, age, campaign, crisis, dynasty, empire, era, invasion, occupation, period, presidency, project,
  rebellion, regime, reign, revolution, rule, uprising, war, wars
# A year keeps its place before, within or after a period that the text names.
periods:
  World War I|World War One|First World War|Great War|WWI|WW1: [1914, 1918]
  World War II|World War Two|Second World War|WWII|WW2|Holocaust: [1939, 1945]
  Nazis?|Third Reich|Hitler: [1920, 1945]
  Great Depression|New Deal: [1929, 1939]
  Cold War: [1947, 1991]
  Soviets?|USSR: [1917, 1991]
  Korean War: [1950, 1953]
  Vietnam War: [1955, 1975]
  American Civil War|Confederate|Confederacy: [1861, 1865]
  American Revolution|Revolutionary War: [1775, 1783]
  French Revolution: [1789, 1799]
  Napoleon|Napoleonic: [1799, 1815]
  Victorian: [1837, 1901]
  9/11|September 11(?:th)? attacks: [2001, 2001]
